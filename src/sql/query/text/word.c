#include "sql/query/text/word.h"

#include <string.h>

/* Stand in a list of neighbours for the end of any operand, and for any number. */
#define OPERAND "@"
#define NUMBER "#"

#define INFIX "like rlike regexp iregexp ilike"

/* A list of neighbours that is NULL matches anything. */
static const struct {
    const char *words;
    const char *previous;
    const char *next;
} keywords[] = {
    {"select from where and or not as on by group order having join inner outer cross full using "
     "in is null between case when then else end exists distinct all union intersect except minus "
     "with over lateral",
     NULL, NULL},
    {INFIX " div asc desc preceding following", OPERAND, NULL},
    {"limit qualify", OPERAND " *", NULL},
    {"offset", OPERAND, NUMBER},
    {"left right", NULL, "join outer semi anti"},
    {"semi anti", NULL, "join"},
    {"natural", NULL, "join inner left right full"},
    {"partition sort distribute cluster", NULL, "by"},
    {"cast values rollup cube", NULL, "("},
    {"rollup cube", "with", NULL},
    {"grouping", NULL, "sets"},
    {"sets", "grouping", "("},
    {"nulls", NULL, "first last"},
    {"first last", "nulls", NULL},
    {"rows range", OPERAND " (", NUMBER " between unbounded current"},
    {"unbounded", NULL, "preceding following"},
    {"preceding following", "unbounded", NULL},
    {"current", NULL, "row"},
    {"row", "current", NULL},
    {"any some", "= == <> != < <= > >= like", "("},
    {"view", "lateral", NULL},
};

static bool list_has(const char *list, const char *text, size_t length)
{
    char first = g_ascii_tolower(*text);
    for (const char *at = list; length && (at = strchr(at, first)); at++)
        if ((at == list || at[-1] == ' ') && g_ascii_strncasecmp(at, text, length) == 0 &&
            (!at[length] || at[length] == ' '))
            return true;
    return false;
}

bool word_is(const Piece *piece, const char *list)
{
    Token token = piece->token;
    return (token.kind == TOKEN_WORD || token.kind == TOKEN_SYMBOL) &&
           list_has(list, token.text, token.length);
}

bool word_is_syntax(const Piece *piece, const char *list)
{
    return piece->kind <= PIECE_KEYWORD && !piece->instead && word_is(piece, list);
}

bool word_ends_operand(const Piece *piece)
{
    return piece->kind >= PIECE_NAME ||
           word_is(piece, ") ] null end true false unknown asc desc first last rollup cube");
}

static bool is_neighbour(const Piece *piece, const char *list)
{
    return !list || word_is(piece, list) || (*list == *OPERAND && word_ends_operand(piece)) ||
           (*list == *NUMBER && piece->kind == PIECE_NUMBER);
}

static bool follows_is(const Rewritten *query, gssize at)
{
    const Piece *previous = rewritten_piece(query, at - 1);
    return word_is(word_is(previous, "not") ? rewritten_piece(query, at - 2) : previous, "is");
}

/* For the words that their next neighbours alone do not decide. */
static bool is_keyword_by_phrase(const Rewritten *query, gssize at)
{
    const Piece *piece = rewritten_piece(query, at);
    const Piece *previous = rewritten_piece(query, at - 1);
    const Piece *second = rewritten_piece(query, at + 2);
    if (word_is(piece, INFIX))
        return word_is(previous, "not !") && word_ends_operand(rewritten_piece(query, at - 2));
    if (word_is(piece, "window"))
        return word_ends_operand(previous) && word_is(second, "as");
    if (word_is(piece, "escape"))
        return word_ends_operand(previous) && rewritten_piece(query, at + 1)->kind == PIECE_STRING;
    if (word_is(piece, "filter"))
        return word_is(previous, ")") && word_is(second, "where");
    return word_is(piece, "true false unknown") && follows_is(query, at);
}

static bool is_keyword(const Rewritten *query, gssize at)
{
    const Piece *piece = rewritten_piece(query, at);
    const Piece *previous = rewritten_piece(query, at - 1);
    const Piece *next = rewritten_piece(query, at + 1);
    for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++)
        if (word_is(piece, keywords[i].words) && is_neighbour(previous, keywords[i].previous) &&
            is_neighbour(next, keywords[i].next))
            return true;
    return is_keyword_by_phrase(query, at);
}

void words_classify(Rewritten *query)
{
    for (gssize at = 0; at < query->pieces->len; at++) {
        Piece *piece = rewritten_piece(query, at);
        if (piece->kind != PIECE_NAME || piece->token.kind != TOKEN_WORD ||
            word_is_syntax(rewritten_piece(query, at - 1), ". as") ||
            word_is(rewritten_piece(query, at + 1), "."))
            continue;
        if (is_keyword(query, at))
            piece->kind = PIECE_KEYWORD;
        else if (word_is(piece, "true false"))
            piece->kind = PIECE_BOOLEAN;
    }
}
