#include "sql/quoting.h"

#include <string.h>

#include "base/text.h"
#include "sql/token.h"

static void append_token(GString *text, Token token)
{
    if (token.kind == TOKEN_QUOTED_NAME) {
        g_autofree char *name = token_name(token);
        text_append_quoted(text, name, '`');
    } else {
        g_string_append_len(text, token.text, (gssize)token.length);
    }
    /* The lexer has taken ESCAPE '\' as a whole, which Hive's strings cannot be. */
    if (token.kind == TOKEN_STRING && g_ascii_isalpha(*token.text))
        g_string_insert_c(text, (gssize)text->len - 1, '\\');
}

/* The lexer sees 'it''s' as two strings, which Hive would join without the quote. */
static bool doubles_quote(Token previous, Token token)
{
    return previous.kind == TOKEN_STRING && *previous.text == '\'' && token.kind == TOKEN_STRING &&
           *token.text == '\'' && token.text == previous.text + previous.length;
}

char *quoting_respell(const char *statement)
{
    g_autoptr(Lexer) lexer = lexer_new_standard(statement);
    Token token = lexer_next(lexer);
    /* What follows SET is not SQL. */
    if (token_is(token, "SET"))
        return g_strdup(statement);
    GString *text = g_string_new(NULL);
    const char *done = statement;
    for (Token previous = {.kind = TOKEN_END}; token.kind != TOKEN_END;
         previous = token, token = lexer_next(lexer)) {
        if (doubles_quote(previous, token))
            text->str[text->len - 1] = '\\';
        append_token(g_string_append_len(text, done, token.text - done), token);
        done = token.text + token.length;
    }
    return g_string_free(g_string_append(text, done), FALSE);
}
