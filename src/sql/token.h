/* Hive SQL as tokens. White space and comments are skipped. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    TOKEN_END,
    TOKEN_WORD,        /* a keyword or a bare name, which may start with a digit */
    TOKEN_QUOTED_NAME, /* in backticks */
    TOKEN_STRING,      /* in single or double quotes */
    TOKEN_NUMBER,
    TOKEN_SYMBOL,
    TOKEN_UNTERMINATED, /* a string, name or comment that runs to the end of the text */
    TOKEN_STRAY,        /* a character that SQL has no use for */
} TokenKind;

typedef struct {
    TokenKind kind;
    const char *text; /* points into the source; not terminated */
    size_t length;
    size_t offset;
} Token;

typedef struct Lexer Lexer;

/* `source` must outlive the lexer and its tokens. */
Lexer *lexer_new(const char *source);

/* The same, where double quotes hold a name. */
Lexer *lexer_new_standard(const char *source);
void lexer_free(Lexer *lexer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lexer, lexer_free)

Token lexer_next(Lexer *lexer);

/* All of them, as a new array of Token that ends with TOKEN_END. */
GArray *tokens_read(const char *source);

/* Fails for the last two kinds, with the position. */
bool token_check(Token token, const char *source, GError **error);

/* Whether it is this word, in any case, or this symbol. */
bool token_is(Token token, const char *text);

/* A word as it stands, or a quoted name without its quotes. */
char *token_name(Token token);

/* Appends a string's value with Hive's escapes decoded. It may hold NUL. */
void token_append_string(Token token, GString *value);

/* Sets "syntax error at X: expected Y", with the position. `expected` is an array of strings. */
bool token_syntax_error(Token token, const char *source, const GPtrArray *expected, GError **error);
