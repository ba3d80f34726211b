/*
 * A cursor over the tokens of a statement that writes. It reads the frame of the statement, and
 * hands the queries and expressions in that frame to the engine's parser.
 */
#pragma once

#include "sql/query/bind/binder.h"

/* The tokens from `first` up to, and without, `end`. */
typedef struct {
    guint first;
    guint end;
} Span;

typedef struct {
    Binder *binder;
    const char *source;
    GArray *tokens; /* ending with TOKEN_END */
    guint at;
    Script script;
} Reader;

/* A stretch of a query that is put together: made-up words, and then the user's. */
typedef struct {
    const char *words;
    Span span;
} Splice;

/* False and NULL come with an error, here and below. The reader must be cleared either way. */
bool reader_open(Reader *reader, Binder *binder, const char *source);
void reader_clear(Reader *reader);

/* TOKEN_END stands for any index past the last. */
Token reader_token(const Reader *reader, guint index);

/* Whether the token is one of the words or symbols that `list` has between spaces. */
bool reader_is(const Reader *reader, guint index, const char *list);
bool reader_sees(const Reader *reader, const char *list);

/* Each moves past one word or symbol, which is spelled as a message should show it. */
bool reader_accept(Reader *reader, const char *word);
bool reader_expect(Reader *reader, const char *word);
bool reader_expect_end(Reader *reader);

/* A syntax error at the cursor. */
bool reader_expected(const Reader *reader, const char *what);
bool reader_fail(const Reader *reader, guint index, ErrorCode code, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
bool reader_refuse(const Reader *reader, const char *what);

/* Gives the error that is set a token's position, unless it has one. Returns false. */
bool reader_locate(const Reader *reader, guint index);

/* Folded, and kept by the build. `what` is for the error. */
const char *reader_name(Reader *reader, const char *what);

/* Moves to the next of `list` that is outside brackets and CASE, or else to the end. */
Span reader_take_until(Reader *reader, const char *list);

/* The root of the query's tree, which must be bound before the next call. */
const json_t *reader_parse(Reader *reader, const Splice *splices, size_t count);

/* The same for one expression. */
const json_t *reader_parse_term(Reader *reader, Span span);

/* The same for what follows FROM. */
const json_t *reader_parse_source(Reader *reader, Span span);
