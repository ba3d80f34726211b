#include "sql/query/text/sampling.h"

#include "sql/query/text/word.h"

static bool sees(const Rewritten *query, gssize at, const char *list)
{
    return word_is(rewritten_piece(query, at), list);
}

static bool is_kind(const Rewritten *query, gssize at, PieceKind kind)
{
    return rewritten_piece(query, at)->kind == kind;
}

static void respell(const Rewritten *query, gssize at, const char *text)
{
    rewritten_piece(query, at)->instead = text;
}

bool sampling_starts_at(const Rewritten *query, gssize at)
{
    return sees(query, at, "tablesample") && sees(query, at + 1, "( system");
}

/* Each word of `shape` must stand there, with # for a number. */
static bool expect_shape(const Rewritten *query, gssize at, const char *shape, GError **error)
{
    g_auto(GStrv) words = g_strsplit(shape, " ", -1);
    for (gssize i = 0; words[i]; i++) {
        bool is_number = *words[i] == '#';
        if (is_number ? is_kind(query, at + i, PIECE_NUMBER)
                      : token_is(rewritten_piece(query, at + i)->token, words[i]))
            continue;
        g_autofree char *quoted = g_strdup_printf("'%s'", words[i]);
        return rewritten_expect(query, at + i,
                                is_number                    ? "a number"
                                : g_ascii_isalpha(*words[i]) ? words[i]
                                                             : quoted,
                                error);
    }
    return true;
}

/* Impala's follows the alias. */
static bool respell_system(Rewritten *query, gssize at, GError **error)
{
    bool repeats = sees(query, at + 5, "repeatable");
    if (!expect_shape(query, at + 2, repeats ? "( # ) REPEATABLE ( # )" : "( # )", error))
        return false;
    gssize table = at - (sees(query, at - 2, "as")            ? 3
                         : is_kind(query, at - 2, PIECE_NAME) ? 2
                                                              : 1);
    if (!is_kind(query, table, PIECE_NAME) || !sees(query, table - 1, "from join , . ( ] on"))
        return rewritten_refuse(query, at, "TABLESAMPLE on anything but a table", error);
    rewritten_piece(query, table)->after =
        rewritten_text(query, "(\"" FORM_SYSTEM "\"($%zd%s))", at + 4,
                       repeats ? rewritten_text(query, ", $%zd", at + 8) : "");
    for (gssize i = 0; i < (repeats ? 9 : 5); i++)
        respell(query, at + i, "");
    return true;
}

static const char *respell_bucket(const Rewritten *query, gssize first, GError **error)
{
    bool has_keys = sees(query, first + 5, "on");
    if (!expect_shape(query, first + 1, has_keys ? "# OUT OF #" : "# OUT OF # )", error))
        return NULL;
    respell(query, first, "");
    respell(query, first + 2, ",");
    respell(query, first + 3, "");
    if (has_keys)
        respell(query, first + 5, ",");
    return FORM_BUCKET;
}

static const char *respell_amount(const Rewritten *query, gssize first, GError **error)
{
    Piece *amount = rewritten_piece(query, first);
    /* The lexer takes 100M for a word. */
    if (amount->kind == PIECE_NAME && g_ascii_isdigit(*amount->token.text)) {
        amount->kind = PIECE_STRING;
        return expect_shape(query, first + 1, ")", error) ? FORM_BYTES : NULL;
    }
    if (amount->kind != PIECE_NUMBER || !sees(query, first + 1, "rows percent")) {
        rewritten_expect(query, first, "BUCKET x OUT OF y, n ROWS, n PERCENT or a size", error);
        return NULL;
    }
    respell(query, first + 1, "");
    return !expect_shape(query, first + 2, ")", error) ? NULL
           : sees(query, first + 1, "rows")            ? FORM_ROWS
                                                       : FORM_PERCENT;
}

bool sampling_respell(Rewritten *query, gssize at, GError **error)
{
    if (sees(query, at + 1, "system"))
        return respell_system(query, at, error);
    if (!is_kind(query, at - 1, PIECE_NAME) || !sees(query, at - 2, "from join , . ( ] on"))
        return rewritten_refuse(query, at, "TABLESAMPLE anywhere but straight after a table's name",
                                error);
    const char *form = sees(query, at + 2, "bucket") ? respell_bucket(query, at + 2, error)
                                                     : respell_amount(query, at + 2, error);
    if (!form)
        return false;
    respell(query, at, rewritten_text(query, "(\"%s\"", form));
    rewritten_piece(query, rewritten_piece(query, at + 1)->partner)->after = ")";
    return true;
}
