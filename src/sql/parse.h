/* The state of one parse, and the grammar's actions. Each that can fail sets parse->error. */
#pragma once

#include "sql/statement.h"
#include "sql/token.h"
#include "table/format.h"

typedef struct {
    const char *source;
    Lexer *lexer;
    Token last; /* the token most recently read */
    Statement *statement;
    SqlDialect dialect;
    int nesting;
    GError *error;

    /* While a table is being defined. */
    unsigned clauses; /* a bit for each that has come */
    guint data_columns;
    json_t *properties; /* where the list that is being read goes */
    json_t *list;       /* the same, for a list of names or values */
    json_t *constraint; /* the last of the column or list that is being read, or NULL */
    const Format *storage;
    const Format *serde;
    const char *serde_class;
} Parse;

/* A phrase's value, and where it starts. The text is NULL after an error. */
typedef struct {
    const char *text;
    size_t offset;
} Phrase;

Phrase parse_name(Parse *parse, Token token);
Phrase parse_path(Parse *parse, Phrase head, Phrase tail);

/* A string in a plan statement, where Hive takes off the quotes and decodes nothing. */
Phrase parse_plain_string(Parse *parse, Token token);
Phrase parse_folded_string(Parse *parse, Token token);
Phrase parse_decoded_string(Parse *parse, Token token);

/* One token as typed, or two with a space for whatever lay between them. */
Phrase parse_words(Parse *parse, Token first, const Token *second);

/* Gives its digits in lower case. */
Phrase parse_fingerprint(Parse *parse, Phrase quoted, Fingerprint *fingerprint);

bool parse_integer(Parse *parse, Token token, IntegerOption *option);
bool parse_fraction(Parse *parse, Token token, FractionOption *option);
bool parse_max_fraction(Parse *parse, Token token);
bool parse_pool_limit(Parse *parse, PoolLimit limit, Phrase quantity);

/* These add to the statement's condition, and give its text so far. */
Phrase parse_comparison(Parse *parse, Token counter, TermKind kind, Phrase quantity);
Phrase parse_connective(Parse *parse, TermKind kind, const Phrase *left, Phrase right);
Phrase parse_brackets(Parse *parse, Phrase inner);
bool parse_nest(Parse *parse, Token token);

bool parse_column(Parse *parse, Phrase name, Phrase type);
Phrase parse_type(Parse *parse, Token first, Token last);
bool parse_field_name(Parse *parse, Phrase name);
bool parse_set(Parse *parse, Token keyword);
bool parse_reset(Parse *parse, Token keyword);
bool parse_unsupported(Parse *parse, Token token, const char *what);
