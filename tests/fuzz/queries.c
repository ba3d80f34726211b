/* Respells a query for the engine's parser. Each place in the result must lead back to a piece. */
#include "sql/normalize.h"
#include "sql/query/text/rewrite.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *source = g_strndup((const char *)data, size);
    /* The server refuses other text before it parses. */
    if (!source || !g_utf8_validate(source, -1, NULL))
        return 0;
    g_autofree char *normalized = normalize_text(source, "d");
    g_assert_true(g_utf8_validate(normalized, -1, NULL));
    g_autoptr(GError) error = NULL;
    g_autoptr(Rewritten) query = rewrite_query(source, (SqlDialect)(size % DIALECT_COUNT), &error);
    if (!query) {
        target_check_error(error);
        g_assert_true(g_utf8_validate(error->message, -1, NULL));
        return 0;
    }
    g_assert_true(g_utf8_validate(query->sql->str, (gssize)query->sql->len, NULL));
    for (guint i = 0; i + 1 < query->pieces->len; i++) {
        const Piece *piece = rewritten_piece(query, i);
        g_assert_cmpuint(piece->token.offset + piece->token.length, <=, size);
        g_assert_cmpint(rewritten_index_at(query, piece->start), ==, i);
    }
    return 0;
}
