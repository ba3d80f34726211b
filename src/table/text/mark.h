/* What shapes a line, such as a separator: characters in UTF-8, or one byte of any value. */
#pragma once

#include "table/text/span.h"

#define MARK_MAX_BYTES 15

typedef struct {
    char bytes[MARK_MAX_BYTES];
    guint8 length; /* 0 if there is no such mark */
} Mark;

static inline Mark mark_of_byte(char byte)
{
    return (Mark){{byte}, 1};
}

static inline bool mark_is_byte(const Mark *mark, char byte)
{
    return mark->length == 1 && *mark->bytes == byte;
}

static inline bool mark_is_at(const Mark *mark, const char *at, const char *end)
{
    return mark->length && end - at >= mark->length && *at == *mark->bytes &&
           (mark->length == 1 || memcmp(at, mark->bytes, mark->length) == 0);
}

static inline bool mark_equal(const Mark *a, const Mark *b)
{
    return a->length == b->length && memcmp(a->bytes, b->bytes, a->length) == 0;
}

/* NULL if `text` lacks it. */
static inline const char *mark_find(const Mark *mark, Span text)
{
    if (mark->length > 1)
        return memmem(text.at, text.length, mark->bytes, mark->length);
    return mark->length ? memchr(text.at, *mark->bytes, text.length) : NULL;
}
