#include "table/text/members.h"

#define UNICODE_ESCAPE_BYTES 6
#define REPLACEMENT 0xFFFD

Span members_of(Span container)
{
    return span_between(container.at + 1, span_end(container) - 1);
}

static const char *closing_quote(const char *at, const char *end)
{
    for (at++; at < end && *at != '"'; at++)
        at += *at == '\\';
    return MIN(at, end - 1);
}

Span members_next(Span *rest)
{
    const char *at = rest->at;
    const char *end = span_end(*rest);
    for (int depth = 0; at < end && (depth || (*at != ',' && *at != ':')); at++) {
        if (*at == '"')
            at = closing_quote(at, end);
        else
            depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
    }
    Span member = span_trim(span_between(rest->at, at));
    *rest = span_between(at + (at < end), end);
    return member.length ? member : (Span){0};
}

static gunichar read_unit(const char *escape)
{
    gunichar unit = 0;
    for (int i = 2; i < UNICODE_ESCAPE_BYTES; i++)
        unit = unit << 4 | (gunichar)g_ascii_xdigit_value(escape[i]);
    return unit;
}

/* Takes the escape at *at, or the two of a surrogate pair. */
static gunichar take_escape(const char **at, const char *end)
{
    static const char letters[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    const char *escape = *at;
    if (escape[1] != 'u') {
        *at += 2;
        return (gunichar)meanings[strchr(letters, escape[1]) - letters];
    }
    gunichar high = read_unit(escape);
    escape = *at += UNICODE_ESCAPE_BYTES;
    if (high < 0xD800 || high > 0xDFFF)
        return high;
    gunichar low = escape < end && *escape == '\\' && escape[1] == 'u' ? read_unit(escape) : 0;
    if (high > 0xDBFF || low < 0xDC00 || low > 0xDFFF)
        return REPLACEMENT;
    *at += UNICODE_ESCAPE_BYTES;
    return 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00);
}

static void append_string(GString *out, Span inside)
{
    for (const char *at = inside.at; at < span_end(inside);) {
        if (*at == '\\')
            g_string_append_unichar(out, take_escape(&at, span_end(inside)));
        else
            g_string_append_c(out, *at++);
    }
}

/* As Jackson writes it again: with no spaces, and only the escapes that JSON needs. */
static void append_compact(GString *out, Span container)
{
    bool in_string = false;
    for (const char *at = container.at; at < span_end(container);) {
        const char *start = at;
        if (*at == '\\') {
            gunichar character = take_escape(&at, span_end(container));
            if (character < ' ' || character == '"' || character == '\\')
                span_append(out, span_between(start, at));
            else
                g_string_append_unichar(out, character);
            continue;
        }
        in_string ^= *at++ == '"';
        if (in_string || !g_ascii_isspace(*start))
            g_string_append_c(out, *start);
    }
}

Span members_decode(Span value, GString *scratch)
{
    if (members_is_container(value))
        append_compact(g_string_truncate(scratch, 0), value);
    else if (*value.at != '"')
        return value;
    else if (!memchr(value.at, '\\', value.length))
        return members_of(value);
    else
        append_string(g_string_truncate(scratch, 0), members_of(value));
    return span_of_string(scratch);
}
