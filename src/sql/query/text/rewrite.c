#include "sql/query/text/rewrite.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "sql/query/text/chain.h"
#include "sql/query/text/charset.h"
#include "sql/query/text/clause.h"
#include "sql/query/text/impala.h"
#include "sql/query/text/laterals.h"
#include "sql/query/text/lists.h"
#include "sql/query/text/phrase.h"
#include "sql/query/text/windows.h"
#include "sql/query/text/word.h"

#define DIGITS "0123456789"
#define TEXT_BLOCK_BYTES 1024

typedef struct {
    Rewritten *query;
    const Token *rest;
    Token next;
    GError **error;
} Reader;

Piece *rewritten_piece(const Rewritten *query, gssize index)
{
    gssize last = (gssize)query->pieces->len - 1;
    return &g_array_index(query->pieces, Piece, index < 0 || index > last ? last : index);
}

gssize rewritten_index_at(const Rewritten *query, size_t offset)
{
    gssize low = 0;
    for (gssize high = query->pieces->len; high - low > 1;) {
        gssize middle = (low + high) / 2;
        *(rewritten_piece(query, middle)->start <= offset ? &low : &high) = middle;
    }
    return low;
}

const char *rewritten_text(Rewritten *query, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(query->texts, text);
}

bool rewritten_refuse(const Rewritten *query, gssize index, const char *what, GError **error)
{
    return error_set_at(error, ERR_UNSUPPORTED, query->source,
                        rewritten_piece(query, index)->token.offset, "%s is not supported", what);
}

bool rewritten_expect(const Rewritten *query, gssize index, const char *what, GError **error)
{
    g_autoptr(GPtrArray) expected = g_ptr_array_new();
    g_ptr_array_add(expected, (char *)what);
    return token_syntax_error(rewritten_piece(query, index)->token, query->source, expected, error);
}

static Token take(Reader *reader)
{
    Token token = reader->next;
    if (token.kind != TOKEN_END)
        reader->next = *reader->rest++;
    return token;
}

static void set_value(Reader *reader, Piece *piece, PieceKind kind, const char *text, size_t length)
{
    piece->kind = kind;
    piece->value = g_string_chunk_insert_len(reader->query->texts, text, (gssize)length);
    piece->value_length = length;
}

/* The length of the number at `text`, or 0. The lexer takes 10L for a word, and cuts 1.e2 in three.
 */
static size_t number_length(const char *text)
{
    static const char *const suffixes[] = {"BD", "Y", "S", "L", "F", "D", ""};
    const char *end = text + strspn(text, DIGITS);
    if (*end == '.' && (end > text || g_ascii_isdigit(end[1])))
        end += 1 + strspn(end + 1, DIGITS);
    if (end == text)
        return 0;
    if (g_ascii_tolower(*end) == 'e') {
        const char *exponent = end + 1 + (end[1] == '+' || end[1] == '-');
        end = g_ascii_isdigit(*exponent) ? exponent + strspn(exponent, DIGITS) : end;
    }
    size_t suffix = 0;
    while (g_ascii_strncasecmp(end, suffixes[suffix], strlen(suffixes[suffix])) != 0)
        suffix++;
    end += strlen(suffixes[suffix]);
    return g_ascii_isalnum(*end) || *end == '_' ? 0 : (size_t)(end - text);
}

/* A dot straight after a name or a bracket picks a member, whose name may start with a digit. */
static bool continues_path(const Piece *previous, Token token)
{
    if (!previous || previous->token.offset + previous->token.length != token.offset)
        return false;
    return token_is(token, ".") ? word_ends_operand(previous) : token_is(previous->token, ".");
}

/* Adjacent strings are one. */
static bool read_strings(Reader *reader, Piece *piece, PieceKind kind, Token first)
{
    g_autoptr(GString) value = g_string_new(NULL);
    token_append_string(first, value);
    while (reader->next.kind == TOKEN_STRING)
        token_append_string(take(reader), value);
    set_value(reader, piece, kind, value->str, value->len);
    for (const char *part = value->str; part < value->str + value->len; part += strlen(part) + 1)
        if (!g_utf8_validate(part, -1, NULL))
            return error_set_at(reader->error, ERR_INVALID, reader->query->source, first.offset,
                                "this string is not valid UTF-8");
    return true;
}

static bool read_charset_literal(Reader *reader, Piece *piece, CharsetLiteral literal)
{
    Token bytes = piece->token;
    while (--literal.tokens)
        bytes = take(reader);
    g_autoptr(GString) text = charset_decode(literal.name, bytes);
    if (!text)
        return error_set_at(reader->error, ERR_INVALID, reader->query->source, bytes.offset,
                            "this string is not valid %s", literal.name);
    set_value(reader, piece, PIECE_STRING, text->str, text->len);
    return true;
}

static bool set_name(Reader *reader, Piece *piece, const char *name)
{
    if (!*name || !g_utf8_validate(name, -1, NULL))
        return error_set_at(reader->error, ERR_INVALID, reader->query->source, piece->token.offset,
                            *name ? "this name is not valid UTF-8" : "a name cannot be empty");
    g_autofree char *folded =
        piece->token.kind == TOKEN_WORD ? g_ascii_strdown(name, -1) : g_utf8_strdown(name, -1);
    set_value(reader, piece, PIECE_NAME, folded, strlen(folded));
    return true;
}

static bool read_value(Reader *reader, Piece *piece, const Piece *previous)
{
    Token token = piece->token;
    size_t digits = continues_path(previous, token) ? 0 : number_length(token.text);
    if (digits) {
        while (reader->next.offset > token.offset && reader->next.offset < token.offset + digits &&
               reader->next.kind != TOKEN_END)
            take(reader);
        piece->token = (Token){TOKEN_NUMBER, token.text, digits, token.offset};
        set_value(reader, piece, PIECE_NUMBER, token.text, digits);
        return true;
    }
    CharsetLiteral literal = charset_find(token, reader->rest - 1);
    if (literal.tokens)
        return read_charset_literal(reader, piece, literal);
    /* Impala takes a string for an alias. */
    if (token.kind == TOKEN_STRING)
        return read_strings(reader, piece, PIECE_STRING, token) &&
               (!previous || !word_is(previous, "as") || set_name(reader, piece, piece->value));
    if (reader->next.kind == TOKEN_STRING && word_is(piece, "date timestamp"))
        return read_strings(reader, piece, word_is(piece, "date") ? PIECE_DATE : PIECE_TIMESTAMP,
                            take(reader));
    if (token.kind == TOKEN_SYMBOL || token.kind == TOKEN_END)
        return true;
    g_autofree char *name = token_name(token);
    return set_name(reader, piece, name);
}

bool rewritten_add(Rewritten *query, Piece piece, GError **error)
{
    gssize index = query->pieces->len;
    piece.partner = -1;
    piece.enclosing = query->depth ? query->opening : -1;
    if (token_is(piece.token, "(")) {
        query->opening = index;
        query->depth++;
    } else if (token_is(piece.token, ")") && query->depth) {
        Piece *opening = rewritten_piece(query, query->opening);
        opening->partner = index;
        piece.partner = query->opening;
        query->opening = piece.enclosing = opening->enclosing;
        query->depth--;
    }
    g_array_append_val(query->pieces, piece);
    return query->depth <= MAX_BRACKET_DEPTH ||
           error_set_at(error, ERR_LIMIT, query->source, piece.token.offset,
                        "brackets nest at most %d deep", MAX_BRACKET_DEPTH);
}

GArray *rewritten_take_pieces(Rewritten *query)
{
    GArray *pieces = query->pieces;
    query->pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
    query->depth = 0;
    return pieces;
}

static bool read_pieces(Rewritten *query, const Token *tokens, GError **error)
{
    Reader reader = {query, tokens + 1, *tokens, error};
    bool ended = false;
    for (;;) {
        Piece piece = {.token = take(&reader)};
        if (!token_check(piece.token, query->source, error))
            return false;
        if (token_is(piece.token, ";")) {
            ended = true;
            continue;
        }
        if (ended && piece.token.kind != TOKEN_END)
            return error_set_at(error, ERR_SYNTAX, query->source, piece.token.offset,
                                "syntax error: expected the end of the statement after ';'");
        const Piece *previous = query->pieces->len ? rewritten_piece(query, -1) : NULL;
        if (!read_value(&reader, &piece, previous) || !rewritten_add(query, piece, error))
            return false;
        if (piece.token.kind == TOKEN_END)
            return true;
    }
}

static void print_itself(GString *sql, const Piece *piece, guint index)
{
    if (piece->kind == PIECE_NAME) {
        size_t start = sql->len;
        text_append_quoted(sql, piece->value, '"');
        g_string_insert(sql, (gssize)start + 1, NAME_MARK);
    } else if (piece->kind > PIECE_NAME) {
        g_string_append_printf(sql, "$%u", index + 1);
    } else {
        g_string_append_len(sql, piece->token.text, (gssize)piece->token.length);
    }
}

/* Spaces between all pieces keep the engine from reading a!=-1 as one operator. */
static void print_piece(GString *sql, Piece *piece, guint index)
{
    piece->start = sql->len;
    if (piece->before)
        g_string_append_c(g_string_append(sql, piece->before), ' ');
    if (piece->instead)
        g_string_append(sql, piece->instead);
    else
        print_itself(sql, piece, index);
    if (piece->after)
        g_string_append(g_string_append_c(sql, ' '), piece->after);
    if (piece->token.kind != TOKEN_END)
        g_string_append_c(sql, ' ');
}

Rewritten *rewrite_query(const char *source, SqlDialect dialect, GError **error)
{
    g_autoptr(GArray) tokens = tokens_read(source);
    return rewrite_tokens(source, tokens, dialect, error);
}

Rewritten *rewrite_tokens(const char *source, const GArray *tokens, SqlDialect dialect,
                          GError **error)
{
    g_autoptr(Rewritten) query = g_new(Rewritten, 1);
    *query = (Rewritten){.source = source,
                         .pieces = g_array_new(FALSE, FALSE, sizeof(Piece)),
                         .texts = g_string_chunk_new(TEXT_BLOCK_BYTES),
                         .sql = g_string_new(NULL)};
    if (!read_pieces(query, &g_array_index(tokens, Token, 0), error))
        return NULL;
    words_classify(query);
    if (dialect == DIALECT_IMPALA)
        impala_respell(query);
    if (!laterals_move(query, error) || !windows_expand(query, error) ||
        !phrases_respell(query, error) || !clauses_respell(query, error))
        return NULL;
    if (dialect == DIALECT_HIVE)
        chains_respell(query);
    lists_respell(query);
    for (guint index = 0; index < query->pieces->len; index++)
        print_piece(query->sql, rewritten_piece(query, index), index);
    return g_steal_pointer(&query);
}

void rewritten_free(Rewritten *query)
{
    g_array_unref(query->pieces);
    g_string_chunk_free(query->texts);
    g_string_free(query->sql, TRUE);
    g_free(query);
}
