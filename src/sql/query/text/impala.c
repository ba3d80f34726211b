#include "sql/query/text/impala.h"

#include "sql/query/text/word.h"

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

void impala_respell(Rewritten *query)
{
    for (gssize at = 0; at < query->pieces->len; at++) {
        Piece *piece = rewritten_piece(query, at);
        if (word_is_syntax(piece, "values") && sees(query, at + 1, "(")) {
            unwrap_rows(query, at + 1);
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
