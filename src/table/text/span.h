/* A part of a line. It is not ended by a NUL, and may hold some. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *at; /* NULL for a part that is missing */
    size_t length;
} Span;

static inline Span span_between(const char *start, const char *end)
{
    return (Span){start, (size_t)(end - start)};
}

static inline Span span_of(const char *text)
{
    return (Span){text, strlen(text)};
}

static inline const char *span_end(Span span)
{
    return span.at + span.length;
}

static inline bool span_is(Span span, const char *text)
{
    return span.length == strlen(text) && memcmp(span.at, text, span.length) == 0;
}

static inline bool span_is_caseless(Span span, const char *text)
{
    return span.length == strlen(text) && g_ascii_strncasecmp(span.at, text, span.length) == 0;
}

static inline Span span_trim(Span span)
{
    while (span.length && g_ascii_isspace(span.at[span.length - 1]))
        span.length--;
    while (span.length && g_ascii_isspace(*span.at))
        span = (Span){span.at + 1, span.length - 1};
    return span;
}

static inline size_t span_count(Span span, char character)
{
    size_t count = 0;
    for (size_t i = 0; i < span.length; i++)
        count += span.at[i] == character;
    return count;
}

/* Unlike GLib's own check, it takes a NUL. */
static inline bool span_is_utf8(Span span)
{
    const char *stop = NULL;
    while (!g_utf8_validate_len(span.at, span.length, &stop)) {
        if (*stop)
            return false;
        span = span_between(stop + 1, span_end(span));
    }
    return true;
}

static inline Span span_of_string(const GString *text)
{
    return (Span){text->str, text->len};
}

static inline void span_append(GString *out, Span span)
{
    g_string_append_len(out, span.at, (gssize)span.length);
}
