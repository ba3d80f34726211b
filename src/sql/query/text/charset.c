#include "sql/query/text/charset.h"

#include <string.h>

#define HEX_PREFIX "0x"

static const char *const names[] = {"UTF-8",    "UTF8",       "UTF-16BE",
                                    "UTF-16LE", "ISO-8859-1", "US-ASCII"};

static bool holds_bytes(Token token)
{
    return token.kind == TOKEN_STRING ||
           (token.kind == TOKEN_WORD &&
            g_ascii_strncasecmp(token.text, HEX_PREFIX, strlen(HEX_PREFIX)) == 0);
}

CharsetLiteral charset_find(Token first, const Token *rest)
{
    for (size_t i = 0; first.kind == TOKEN_WORD && *first.text == '_' && i < G_N_ELEMENTS(names);
         i++) {
        if (g_ascii_strncasecmp(first.text + 1, names[i], strlen(names[i])) != 0)
            continue;
        /* The lexer cuts the name at each dash. */
        size_t end = first.offset + 1 + strlen(names[i]), count = 0;
        Token last = first;
        while (rest[count].kind != TOKEN_END && rest[count].offset < end)
            last = rest[count++];
        if (last.offset + last.length == end && holds_bytes(rest[count]))
            return (CharsetLiteral){names[i], count + 2};
    }
    return (CharsetLiteral){0};
}

static bool append_hex(Token token, GString *out)
{
    for (size_t at = strlen(HEX_PREFIX); at < token.length; at += 2) {
        int high = g_ascii_xdigit_value(token.text[at]);
        int low = at + 1 < token.length ? g_ascii_xdigit_value(token.text[at + 1]) : -1;
        if (high < 0 || low < 0)
            return false;
        g_string_append_c(out, (char)(high << 4 | low));
    }
    return true;
}

GString *charset_decode(const char *name, Token bytes)
{
    g_autoptr(GString) raw = g_string_new(NULL);
    if (bytes.kind == TOKEN_STRING)
        token_append_string(bytes, raw);
    else if (!append_hex(bytes, raw))
        return NULL;
    gsize length = 0;
    g_autofree char *text =
        g_convert(raw->str, (gssize)raw->len, "UTF-8", name, NULL, &length, NULL);
    return text ? g_string_new_len(text, (gssize)length) : NULL;
}
