#include "sql/token.h"

#include <string.h>

#include "base/error.h"
#include "base/pace.h"
#include "base/text.h"
#include "gen/lexer.h"

#define MAX_QUOTED_BYTES 40

struct Lexer {
    yyscan_t scanner;
    const char *source;
};

Lexer *lexer_new(const char *source)
{
    Lexer *lexer = g_new0(Lexer, 1);
    lexer->source = source;
    sql_scan_lex_init_extra(0, &lexer->scanner);
    sql_scan__scan_string(source, lexer->scanner);
    return lexer;
}

/* Defined in lexer.l. */
void sql_scan_standard(yyscan_t scanner);

Lexer *lexer_new_standard(const char *source)
{
    Lexer *lexer = lexer_new(source);
    sql_scan_standard(lexer->scanner);
    return lexer;
}

void lexer_free(Lexer *lexer)
{
    sql_scan_lex_destroy(lexer->scanner);
    g_free(lexer);
}

Token lexer_next(Lexer *lexer)
{
    pace_point();
    TokenKind kind = (TokenKind)sql_scan_lex(lexer->scanner);
    size_t length = kind == TOKEN_END ? 0 : (size_t)sql_scan_get_leng(lexer->scanner);
    size_t offset = sql_scan_get_extra(lexer->scanner) - length;
    return (Token){kind, lexer->source + offset, length, offset};
}

GArray *tokens_read(const char *source)
{
    g_autoptr(Lexer) lexer = lexer_new(source);
    GArray *tokens = g_array_new(FALSE, FALSE, sizeof(Token));
    Token token;
    do {
        token = lexer_next(lexer);
        g_array_append_val(tokens, token);
    } while (token.kind != TOKEN_END);
    return tokens;
}

static char *describe(Token token)
{
    if (token.kind == TOKEN_END)
        return g_strdup("the end of the statement");
    g_autofree char *whole = g_strndup(token.text, token.length);
    g_autofree char *shortened = text_shorten(whole, MAX_QUOTED_BYTES);
    g_autofree char *printable = text_printable(shortened, -1);
    return g_strdup_printf(token.kind == TOKEN_STRING ? "%s" : "'%s'", printable);
}

bool token_check(Token token, const char *source, GError **error)
{
    if (token.kind == TOKEN_UNTERMINATED && *token.text == '/')
        return error_set_at(error, ERR_SYNTAX, source, token.offset,
                            "syntax error: this comment never ends: expected */");
    if (token.kind == TOKEN_UNTERMINATED)
        return error_set_at(error, ERR_SYNTAX, source, token.offset,
                            "syntax error: this quote never ends: expected a closing %c",
                            *token.text);
    if (token.kind != TOKEN_STRAY)
        return true;
    g_autofree char *shown = describe(token);
    error_set_at(error, ERR_SYNTAX, source, token.offset,
                 "syntax error at %s: expected a name, a value or an operator", shown);
    if (*token.text & 0x80)
        error_hint(error, "Strings take plain quotes, and names with such letters take backticks.");
    return false;
}

bool token_is(Token token, const char *text)
{
    return (token.kind == TOKEN_WORD || token.kind == TOKEN_SYMBOL) &&
           token.length == strlen(text) && g_ascii_strncasecmp(token.text, text, token.length) == 0;
}

char *token_name(Token token)
{
    if (token.kind != TOKEN_QUOTED_NAME)
        return g_strndup(token.text, token.length);
    GString *name = g_string_sized_new(token.length);
    for (size_t i = 1; i < token.length - 1; i += token.text[i] == *token.text ? 2 : 1)
        g_string_append_c(name, token.text[i]);
    return g_string_free(name, FALSE);
}

/* The value of exactly `count` digits, or -1. The closing quote stops it within the token. */
static int read_digits(const char *text, int count, int base)
{
    int value = 0;
    for (int i = 0; i < count; i++) {
        int digit = g_ascii_xdigit_value(text[i]);
        if (digit < 0 || digit >= base)
            return -1;
        value = value * base + digit;
    }
    return value;
}

static int read_utf16_escape(const char *text)
{
    return text[0] == '\\' && text[1] == 'u' ? read_digits(text + 2, 4, 16) : -1;
}

/* Decodes the escape at `text`, and returns its length. */
static size_t append_escape(const char *text, GString *value)
{
    static const char letters[] = "0bnrtZ";
    static const char meanings[] = "\0\b\n\r\t\x1a";

    int unit = read_utf16_escape(text);
    if (unit >= 0) {
        int low = (unit & 0xFC00) == 0xD800 ? read_utf16_escape(text + 6) : -1;
        bool pair = low >= 0 && (low & 0xFC00) == 0xDC00;
        gunichar c = (gunichar)(pair ? 0x10000 + ((unit & 0x3FF) << 10) + (low & 0x3FF) : unit);
        g_string_append_unichar(value, g_unichar_validate(c) ? c : '?');
        return pair ? 12 : 6;
    }
    int octal = read_digits(text + 1, 3, 8);
    if (octal >= 0 && octal < 0x80) {
        g_string_append_c(value, (char)octal);
        return 4;
    }
    const char *letter = strchr(letters, text[1]);
    /* These two keep their backslash, for LIKE. */
    if (text[1] == '%' || text[1] == '_')
        g_string_append_c(value, '\\');
    g_string_append_c(value, letter ? meanings[letter - letters] : text[1]);
    return 2;
}

void token_append_string(Token token, GString *value)
{
    for (size_t i = 1; i < token.length - 1;) {
        if (token.text[i] == '\\')
            i += append_escape(token.text + i, value);
        else
            g_string_append_c(value, token.text[i++]);
    }
}

bool token_syntax_error(Token token, const char *source, const GPtrArray *expected, GError **error)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < expected->len; i++) {
        const char *between = i + 1 == expected->len ? " or " : ", ";
        g_string_append_printf(list, "%s%s", i ? between : ": expected ",
                               (char *)expected->pdata[i]);
    }
    /* A token that was made up stands for the user's at its offset. */
    g_autoptr(Lexer) lexer = lexer_new(source + token.offset);
    g_autofree char *found =
        describe(token.text == source + token.offset ? token : lexer_next(lexer));
    return error_set_at(error, ERR_SYNTAX, source, token.offset, "syntax error at %s%s", found,
                        list->str);
}
