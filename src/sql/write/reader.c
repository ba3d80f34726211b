#include "sql/write/reader.h"

#include <string.h>

#include "base/text.h"
#include "sql/query/text/word.h"

#define LATE_CLAUSES                                                                               \
    "group having window qualify order sort distribute cluster limit offset union intersect "      \
    "except minus"

bool reader_open(Reader *reader, Binder *binder, const char *source)
{
    *reader = (Reader){.binder = binder, .source = source, .tokens = tokens_read(source)};
    /* A text that is read inside another is a stored one, which knows nothing of the session. */
    reader->script.macros = binder->script ? NULL : binder->translator->macros;
    binder->script = &reader->script;
    binder->written_bytes += strlen(source);
    for (guint i = 0; i < reader->tokens->len; i++)
        if (!token_check(reader_token(reader, i), source, binder->build.error))
            return false;
    GArray *tokens = reader->tokens;
    while (tokens->len > 1 && reader_is(reader, tokens->len - 2, ";"))
        g_array_remove_index(tokens, tokens->len - 2);
    for (guint i = 0; i < tokens->len; i++)
        if (reader_is(reader, i, ";") && !reader_is(reader, i + 1, ";"))
            return reader_fail(reader, i + 1, ERR_SYNTAX,
                               "syntax error: expected the end of the statement after ';'");
    return true;
}

void reader_clear(Reader *reader)
{
    g_array_unref(reader->tokens);
}

Token reader_token(const Reader *reader, guint index)
{
    return g_array_index(reader->tokens, Token, MIN(index, reader->tokens->len - 1));
}

bool reader_is(const Reader *reader, guint index, const char *list)
{
    return word_is(&(Piece){.token = reader_token(reader, index)}, list);
}

bool reader_sees(const Reader *reader, const char *list)
{
    return reader_is(reader, reader->at, list);
}

bool reader_accept(Reader *reader, const char *word)
{
    bool found = token_is(reader_token(reader, reader->at), word);
    reader->at += found;
    return found;
}

bool reader_expect(Reader *reader, const char *word)
{
    if (reader_accept(reader, word))
        return true;
    return reader_expected(
        reader, g_ascii_isalpha(*word) ? word : build_text(&reader->binder->build, "'%s'", word));
}

bool reader_expect_end(Reader *reader)
{
    return reader_token(reader, reader->at).kind == TOKEN_END ||
           reader_expected(reader, "the end of the statement");
}

static bool fail_at(const Reader *reader, Token token, const char *what)
{
    g_autoptr(GPtrArray) expected = g_ptr_array_new();
    if (what)
        g_ptr_array_add(expected, (char *)what);
    reader->binder->located = true;
    return token_syntax_error(token, reader->source, expected, reader->binder->build.error);
}

bool reader_expected(const Reader *reader, const char *what)
{
    return fail_at(reader, reader_token(reader, reader->at), what);
}

bool reader_locate(const Reader *reader, guint index)
{
    Binder *binder = reader->binder;
    if (!binder->located)
        error_locate(binder->build.error, reader->source, reader_token(reader, index).offset);
    binder->located = true;
    return false;
}

bool reader_fail(const Reader *reader, guint index, ErrorCode code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    error_set(reader->binder->build.error, code, "%s", message);
    return reader_locate(reader, index);
}

bool reader_refuse(const Reader *reader, const char *what)
{
    return reader_fail(reader, reader->at, ERR_UNSUPPORTED, "%s is not supported", what);
}

const char *reader_name(Reader *reader, const char *what)
{
    Token token = reader_token(reader, reader->at);
    g_autofree char *name = token_name(token);
    if ((token.kind != TOKEN_WORD && token.kind != TOKEN_QUOTED_NAME) || !*name ||
        !g_utf8_validate(name, -1, NULL)) {
        reader_expected(reader, what);
        return NULL;
    }
    reader->at++;
    return build_keep(&reader->binder->build, text_fold(name));
}

/* In a.end, or end.a, the word is a name. */
static bool is_in_path(const Reader *reader, guint index)
{
    Token token = reader_token(reader, index);
    Token before = reader_token(reader, index - 1);
    Token after = reader_token(reader, index + 1);
    return token.kind == TOKEN_WORD &&
           ((token_is(before, ".") && before.offset + 1 == token.offset) ||
            (token_is(after, ".") && token.offset + token.length == after.offset));
}

/* IS DISTINCT FROM starts no clause, and a column may be called insert. */
static bool is_in_phrase(const Reader *reader, guint index)
{
    if (reader_is(reader, index, "from"))
        return reader_is(reader, index - 1, "distinct");
    return reader_is(reader, index, "insert") && !reader_is(reader, index + 1, "into overwrite");
}

Span reader_take_until(Reader *reader, const char *list)
{
    guint first = reader->at;
    guint brackets = 0;
    guint cases = 0;
    for (; reader_token(reader, reader->at).kind != TOKEN_END; reader->at++) {
        if (is_in_path(reader, reader->at) || is_in_phrase(reader, reader->at))
            continue;
        if (!brackets && !cases && reader_sees(reader, list))
            break;
        if (reader_sees(reader, "( ["))
            brackets++;
        else if (brackets)
            brackets -= reader_sees(reader, ") ]");
        else if (reader_sees(reader, "case"))
            cases++;
        else if (cases)
            cases -= reader_sees(reader, "end");
    }
    return (Span){first, reader->at};
}

/* Made-up tokens stand where the user's next one does. */
static void splice_tokens(const Reader *reader, Splice splice, GArray *tokens)
{
    g_autoptr(GArray) words = tokens_read(splice.words);
    for (guint i = 0; i + 1 < words->len; i++) {
        Token word = g_array_index(words, Token, i);
        word.offset = reader_token(reader, splice.span.first).offset;
        g_array_append_val(tokens, word);
    }
    g_array_append_vals(tokens, &g_array_index(reader->tokens, Token, splice.span.first),
                        splice.span.end - splice.span.first);
}

const json_t *reader_parse(Reader *reader, const Splice *splices, size_t count)
{
    Binder *binder = reader->binder;
    g_autoptr(GArray) tokens = g_array_new(FALSE, FALSE, sizeof(Token));
    for (size_t i = 0; i < count; i++)
        splice_tokens(reader, splices[i], tokens);
    Token end = {TOKEN_END, "", 0, reader_token(reader, splices[count - 1].span.end).offset};
    g_array_append_val(tokens, end);

    Rewritten *text = rewrite_tokens(reader->source, tokens, binder->build.facts.manner.dialect,
                                     binder->build.error);
    const json_t *root = binder_parse(binder, text);
    if (root)
        reader->script.text = text;
    else
        binder->located = true;
    return root;
}

/* The parser gets a whole query, so it would also take the clauses that may follow in one. */
static const json_t *parse_clause(Reader *reader, Splice splice, const char *member,
                                  const char *others)
{
    const json_t *root = reader_parse(reader, &splice, 1);
    for (guint i = 0; root && i < reader->script.text->pieces->len; i++) {
        const Piece *piece = rewritten_piece(reader->script.text, i);
        if (piece->kind == PIECE_KEYWORD && piece->enclosing < 0 && word_is(piece, others)) {
            fail_at(reader, piece->token, NULL);
            return NULL;
        }
    }
    return parsed_child(root, member);
}

const json_t *reader_parse_term(Reader *reader, Span span)
{
    return parse_clause(reader, (Splice){"SELECT NULL WHERE", span}, "where_clause", LATE_CLAUSES);
}

const json_t *reader_parse_source(Reader *reader, Span span)
{
    return parse_clause(reader, (Splice){"SELECT NULL FROM", span}, "from_table",
                        "where " LATE_CLAUSES);
}
