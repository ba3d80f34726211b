/* Runs of bytes that someone else owns. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* They have no NUL after them. NULL `data` is a NULL value, which is not an empty one. */
typedef struct {
    const uint8_t *data;
    size_t length;
} Bytes;

bool bytes_equal(Bytes a, Bytes b);

/* Appends what raw deflate or gzip data holds. False if it is damaged, or well over `most`. */
bool bytes_inflate(Bytes packed, bool is_gzip, size_t most, GByteArray *out);
