/* A cursor over the text of one value, which need not end with a NUL. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *at;
    const char *end;
} Reader;

/* Drops what Java's trim() does: spaces and control characters at both ends. */
static inline Reader reader_trimmed(const char *text, size_t length)
{
    Reader reader = {text, text + length};
    while (reader.at < reader.end && (unsigned char)*reader.at <= ' ')
        reader.at++;
    while (reader.at < reader.end && (unsigned char)reader.end[-1] <= ' ')
        reader.end--;
    return reader;
}

static inline bool reader_at_end(const Reader *reader)
{
    return reader->at == reader->end;
}

static inline bool reader_sees_digit(const Reader *reader)
{
    return reader->at < reader->end && (unsigned)(*reader->at - '0') <= 9;
}

static inline bool reader_take(Reader *reader, char wanted)
{
    bool seen = reader->at < reader->end && *reader->at == wanted;
    reader->at += seen;
    return seen;
}

/* Takes a sign if there is one. True for a minus. */
static inline bool reader_take_sign(Reader *reader)
{
    return !reader_take(reader, '+') && reader_take(reader, '-');
}

/* Returns how many there were. */
static inline size_t reader_skip_digits(Reader *reader)
{
    const char *start = reader->at;
    while (reader_sees_digit(reader))
        reader->at++;
    return (size_t)(reader->at - start);
}

/* Takes one digit or more, and at most `max_digits`, which is under 10. */
static inline bool reader_take_number(Reader *reader, int max_digits, int *number)
{
    bool seen = reader_sees_digit(reader);
    for (*number = 0; max_digits > 0 && reader_sees_digit(reader); max_digits--)
        *number = *number * 10 + (*reader->at++ - '0');
    return seen;
}

static inline bool reader_rest_is(const Reader *reader, const char *word)
{
    size_t length = strlen(word);
    return (size_t)(reader->end - reader->at) == length && memcmp(reader->at, word, length) == 0;
}
