#include "sql/query/text/laterals.h"

#include <string.h>

#include "sql/query/text/word.h"

/* The next piece outside brackets, in that direction, that ends a clause or the brackets around it.
 */
static gssize find_edge(const Rewritten *query, gssize at, gssize step)
{
    for (int depth = 0; (at += step) >= 0 && at + 1 < query->pieces->len;) {
        const Piece *piece = rewritten_piece(query, at);
        depth += (int)step * (word_is(piece, "(") - word_is(piece, ")"));
        bool is_comparison = word_is(piece, "from") && at > 0 && word_is(piece - 1, "distinct");
        if (depth < 0 ||
            (!depth && !is_comparison && word_is_syntax(piece, CLAUSE_WORDS " lateral")))
            break;
    }
    return at;
}

/* Puts the pieces from `middle` up to `end` before the one at `first`. */
static void rotate(const Rewritten *query, gssize first, gssize middle, gssize end)
{
    Piece *pieces = rewritten_piece(query, 0);
    g_autofree Piece *moved = g_memdup2(pieces + middle, (size_t)(end - middle) * sizeof(Piece));
    memmove(pieces + first + (end - middle), pieces + first,
            (size_t)(middle - first) * sizeof(Piece));
    memcpy(pieces + first, moved, (size_t)(end - middle) * sizeof(Piece));
}

bool laterals_move(Rewritten *query, GError **error)
{
    bool has_moved = false;
    for (gssize at = 0; at < query->pieces->len; at++) {
        if (!word_is_syntax(rewritten_piece(query, at), "view"))
            continue;
        gssize select = find_edge(query, at - 1, -1);
        if (!word_is_syntax(rewritten_piece(query, select), "select"))
            continue;
        gssize end = find_edge(query, at, 1);
        while (word_is_syntax(rewritten_piece(query, end), "lateral"))
            end = find_edge(query, end, 1);
        rotate(query, select, at - 1, end);
        has_moved = true;
        at = end;
    }
    if (!has_moved)
        return true;
    g_autoptr(GArray) pieces = rewritten_take_pieces(query);
    for (guint i = 0; i < pieces->len; i++)
        if (!rewritten_add(query, g_array_index(pieces, Piece, i), error))
            return false;
    return true;
}
