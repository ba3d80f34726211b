#include "table/text/fields.h"

Fields fields_of(const Marks *marks, Span text, guint level)
{
    return (Fields){marks, &marks->separators[level], text, false};
}

static const char *skip_spaces(const Marks *marks, const char *at, const char *end)
{
    while (at < end && *at == ' ' && !mark_is_byte(marks->separators, ' '))
        at++;
    return at;
}

/* What follows a field's opening quote, which OpenCSV lets spaces precede. NULL if it has none. */
static const char *after_opening_quote(const Marks *marks, Span field)
{
    if (!marks->quote.length)
        return NULL;
    const char *at = skip_spaces(marks, field.at, span_end(field));
    return mark_is_at(&marks->quote, at, span_end(field)) ? at + marks->quote.length : NULL;
}

/* The length of a mark at `at` that only says that the next character stands for itself, or 0. */
static size_t escape_length(const Marks *marks, const char *at, const char *end, bool in_quotes)
{
    const Mark *quote = &marks->quote;
    const Mark *escape = &marks->escape;
    if (mark_is_at(quote, at, end))
        return in_quotes && mark_is_at(quote, at + quote->length, end) ? quote->length : 0;
    if (!mark_is_at(escape, at, end) || at + escape->length == end)
        return 0;
    const char *next = at + escape->length;
    return !quote->length || mark_is_at(quote, next, end) || mark_is_at(escape, next, end)
               ? escape->length
               : 0;
}

/* Of text inside quotes: the quote that closes them, or NULL. */
static const char *closing_quote(const Marks *marks, const char *at, const char *end)
{
    for (; at < end; at++) {
        if (*at != *marks->quote.bytes && *at != *marks->escape.bytes)
            continue;
        size_t escape = escape_length(marks, at, end, true);
        if (!escape && mark_is_at(&marks->quote, at, end))
            return at;
        at += escape;
    }
    return NULL;
}

static const char *unescaped_separator(const Fields *fields)
{
    const char *end = span_end(fields->rest);
    for (const char *at = fields->rest.at; at < end; at++) {
        if (mark_is_at(fields->separator, at, end))
            return at;
        if (*at == *fields->marks->escape.bytes)
            at += escape_length(fields->marks, at, end, false);
    }
    return NULL;
}

/* NULL for the last field. */
static const char *next_separator(Fields *fields)
{
    const Marks *marks = fields->marks;
    if (!marks->quote.length && marks->escape.length)
        return unescaped_separator(fields);
    const char *end = span_end(fields->rest);
    const char *inside = after_opening_quote(marks, fields->rest);
    const char *from = inside ? closing_quote(marks, inside, end) : fields->rest.at;
    fields->quote_is_open = !from;
    return from ? mark_find(fields->separator, span_between(from, end)) : NULL;
}

Span fields_next(Fields *fields)
{
    Span field = fields->rest;
    const char *separator = field.at ? next_separator(fields) : NULL;
    fields->rest = separator ? span_between(separator + fields->separator->length, span_end(field))
                             : (Span){0};
    return separator ? span_between(field.at, separator) : field;
}

static char unescaped(const Marks *marks, char character)
{
    if (!marks->quote.length && (character == 'n' || character == 'r'))
        return character == 'n' ? '\n' : '\r';
    return character;
}

bool fields_has_stray_quote(const Marks *marks, Span field)
{
    const char *end = span_end(field);
    const char *inside = after_opening_quote(marks, field);
    const char *quote = inside ? closing_quote(marks, inside, end) : NULL;
    return quote && skip_spaces(marks, quote + marks->quote.length, end) < end;
}

/* A writer that puts quotes around a field, and doubles none, means those inside as they are. */
static bool ends_quotes(const Marks *marks, const char *at, const char *end)
{
    const Mark *quote = &marks->quote;
    return mark_is_at(quote, at, end) &&
           (at + quote->length == end || !mark_is_at(quote, end - quote->length, end));
}

Span fields_decode(const Marks *marks, Span field, GString *scratch)
{
    const char *end = span_end(field);
    const char *inside = after_opening_quote(marks, field);
    if (!mark_find(&marks->escape, field)) {
        if (!inside)
            return field;
        const char *quote = mark_find(&marks->quote, span_between(inside, end));
        if (quote && quote + marks->quote.length == end)
            return span_between(inside, quote);
    }
    bool in_quotes = inside != NULL;
    g_string_truncate(scratch, 0);
    for (const char *at = inside ? inside : field.at; at < end; at++) {
        size_t escape = escape_length(marks, at, end, in_quotes);
        if (escape) {
            at += escape;
            g_string_append_c(scratch, unescaped(marks, *at));
        } else if (in_quotes && ends_quotes(marks, at, end)) {
            at += marks->quote.length - 1;
            in_quotes = false;
        } else {
            g_string_append_c(scratch, *at);
        }
    }
    return span_of_string(scratch);
}

/* A last quote that follows a letter or a digit opens nothing, which settles most lines at once. */
static bool is_plainly_closed(const Marks *marks, Span line)
{
    const char *last = memrchr(line.at, *marks->quote.bytes, line.length);
    return !last || (marks->quote.length == 1 && last > line.at && g_ascii_isalnum(last[-1]) &&
                     !mark_is_byte(marks->separators, last[-1]) &&
                     !mark_is_byte(&marks->escape, last[-1]) && last[-1] != *last);
}

QuoteState fields_follow_quotes(const Marks *marks, Span line, QuoteState before)
{
    const char *end = span_end(line);
    if (before == QUOTE_OPEN) {
        const char *quote = closing_quote(marks, line.at, end);
        if (!quote)
            return QUOTE_OPEN;
        line = span_between(skip_spaces(marks, quote + marks->quote.length, end), end);
        if (line.length && !mark_is_at(marks->separators, line.at, end))
            return QUOTE_STRAY;
    }
    if (is_plainly_closed(marks, line))
        return QUOTE_CLOSED;
    Fields fields = fields_of(marks, line, 0);
    while (fields.rest.at)
        fields_next(&fields);
    return fields.quote_is_open ? QUOTE_OPEN : QUOTE_CLOSED;
}
