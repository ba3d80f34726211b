#include "sql/query/text/chain.h"

#include "sql/query/text/word.h"

#define EQUAL "= =="
#define UNEQUAL "<> !="
#define EQUALITIES EQUAL " " UNEQUAL

/* Those in a cast's type have been dropped. */
static bool is_comparison(const Piece *piece)
{
    return word_is(piece, EQUALITIES " < <= > >=") && (!piece->instead || *piece->instead);
}

static bool is_in_operand(const Piece *piece)
{
    return piece->token.kind != TOKEN_END &&
           ((piece->kind >= PIECE_NAME && piece->kind != PIECE_CASE_OPERAND) ||
            word_is(piece, "( + - * / % ~ ^ & | || . [ ] div null cast"));
}

void chains_respell(Rewritten *query)
{
    for (gssize at = 0; at < query->pieces->len; at++) {
        Piece *first = rewritten_piece(query, at);
        if (!is_comparison(first))
            continue;
        gssize next = at + 1;
        while (is_in_operand(rewritten_piece(query, next)))
            next = MAX(next, rewritten_piece(query, next)->partner) + 1;
        Piece *second = rewritten_piece(query, next);
        Piece *looser = word_is(second, EQUALITIES) ? second : first;
        if (is_comparison(second) && word_is(looser, EQUALITIES))
            looser->instead = "IS NOT DISTINCT FROM";
    }
}

const char *chain_symbol(const Piece *piece)
{
    return piece && word_is(piece, EQUAL) ? "=" : piece && word_is(piece, UNEQUAL) ? "<>" : "<=>";
}
