#include "sql/query/text/impala.h"

#include "sql/query/text/word.h"

#define SET_WORDS "union intersect except minus"

static bool sees(const Rewritten *query, gssize at, const char *list)
{
    return word_is(rewritten_piece(query, at), list);
}

/* One more pair of brackets may stand around all the rows, which in Hive makes a row of structs. */
static void unwrap_rows(Rewritten *query, gssize opening)
{
    gssize end = rewritten_piece(query, opening)->partner, at = opening;
    while (at < end && (at == opening || sees(query, at, ",")) && sees(query, at + 1, "(") &&
           !sees(query, at + 2, "select with"))
        at = MAX(rewritten_piece(query, at + 1)->partner, at) + 1;
    if (at == end && end > opening + 1 && !sees(query, end + 1, ","))
        rewritten_piece(query, opening)->instead = rewritten_piece(query, end)->instead = "";
}

/* A LIMIT with no brackets belongs to its own select, and not to the whole union. */
static void enclose_operand(Rewritten *query, gssize select)
{
    gssize end = select + 1;
    bool is_limited = false;
    for (const Piece *piece; (piece = rewritten_piece(query, end))->token.kind != TOKEN_END &&
                             !word_is(piece, ")") && !word_is_syntax(piece, SET_WORDS);
         end = MAX(piece->partner, end) + 1)
        is_limited |= word_is_syntax(piece, "limit");
    if (is_limited && (sees(query, end, SET_WORDS) ||
                       (select && sees(query, select - 1, SET_WORDS " all distinct")))) {
        rewritten_piece(query, select)->before = "(";
        rewritten_piece(query, end - 1)->after = ")";
    }
}

void impala_respell(Rewritten *query)
{
    for (gssize at = 0; at < query->pieces->len; at++) {
        Piece *piece = rewritten_piece(query, at);
        if (word_is_syntax(piece, "values") && sees(query, at + 1, "(")) {
            unwrap_rows(query, at + 1);
        } else if (word_is_syntax(piece, "select")) {
            enclose_operand(query, at);
        } else if (word_is_syntax(piece, "&") && sees(query, at + 1, "&")) {
            piece->instead = "AND";
            rewritten_piece(query, at + 1)->instead = "";
        } else if (word_is_syntax(piece, "||")) {
            piece->instead = "OR"; /* which joins text too */
        } else if (word_is_syntax(piece, "& |")) {
            piece->instead = "^"; /* for its precedence */
        }
    }
}
