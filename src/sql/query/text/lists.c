#include "sql/query/text/lists.h"

#include "sql/query/text/word.h"

/* Shorter ones are left to the parser, which says more of a mistake. */
#define LONG_IN_PIECES 64
#define LONG_WITH_ENTRIES 16

static bool is_untouched(const Piece *piece)
{
    return !piece->before && !piece->instead && !piece->after;
}

static bool is_plain_literal(const Piece *piece)
{
    return (piece->kind == PIECE_NUMBER || piece->kind == PIECE_STRING) && is_untouched(piece);
}

static bool is_comma(const Piece *piece)
{
    return word_is(piece, ",") && is_untouched(piece);
}

/* The parser's tree takes kilobytes for each literal, so it is shown the first of each run. */
static void respell_choices(Piece *opening, const Piece *closing)
{
    for (const Piece *piece = opening + 1; piece < closing; piece++)
        if (piece->kind < PIECE_NUMBER && !word_is(piece, ", - null"))
            return;
    Piece *first = NULL;
    for (Piece *piece = opening + 1; piece < closing; piece++) {
        bool stands_alone = is_plain_literal(piece) &&
                            (piece - 1 == opening || is_comma(piece - 1)) &&
                            (piece + 1 == closing || is_comma(piece + 1));
        if (!stands_alone)
            continue;
        if (first && piece == rewritten_follower(first, first->followers + 1)) {
            first->followers++;
            piece[-1].instead = piece->instead = "";
        } else {
            first = piece;
        }
    }
}

static bool is_names(const Rewritten *query, gssize opening)
{
    gssize closing = rewritten_piece(query, opening)->partner;
    for (gssize at = opening + 1; at < closing; at += 2)
        if (rewritten_piece(query, at)->kind != PIECE_NAME ||
            !word_is(rewritten_piece(query, at + 1), ", )"))
            return false;
    return closing > opening + 1;
}

/* The index of the AS in `name [(names)] AS (query)`, or -1 if no such entry starts there. */
static gssize find_entry(const Rewritten *query, gssize at)
{
    const Piece *name = rewritten_piece(query, at++);
    if (word_is(rewritten_piece(query, at), "(") && is_names(query, at))
        at = rewritten_piece(query, at)->partner + 1;
    const Piece *body = rewritten_piece(query, at + 1);
    bool is_entry = name->kind == PIECE_NAME && is_untouched(name) &&
                    word_is(rewritten_piece(query, at), "as") && word_is(body, "(") &&
                    body->partner >= 0 &&
                    word_is(rewritten_piece(query, at + 2), "select with from (");
    return is_entry ? at : -1;
}

/* The parser copies all the entries of a WITH for each of them, so they become the items of one. */
static void respell_entries(Rewritten *query, gssize with)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    gssize end = with;
    do {
        gssize as = find_entry(query, end + 1);
        if (as < 0)
            return;
        g_ptr_array_add(words, rewritten_piece(query, as));
        end = rewritten_piece(query, as + 1)->partner + 1;
    } while (word_is(rewritten_piece(query, end), ","));
    if (words->len < LONG_WITH_ENTRIES)
        return;
    for (guint i = 0; i < words->len; i++)
        ((Piece *)words->pdata[i])->instead = ",";
    rewritten_piece(query, with)->after = "\"" FORM_ENTRIES "\" AS (SELECT";
    Piece *last = rewritten_piece(query, end - 1);
    last->after = rewritten_text(query, "%s)", last->after ? last->after : "");
}

void lists_respell(Rewritten *query)
{
    for (gssize at = 0; at < query->pieces->len; at++) {
        const Piece *piece = rewritten_piece(query, at);
        Piece *next = rewritten_piece(query, at + 1);
        if (word_is_syntax(piece, "in") && next->partner > at + LONG_IN_PIECES)
            respell_choices(next, rewritten_piece(query, next->partner));
        else if (word_is_syntax(piece, "with"))
            respell_entries(query, at);
    }
}
