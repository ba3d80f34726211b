/*
 * Values to be erased, as statements may spell them: in any letter case, quoting or escaping, and
 * cut short before "...". One thread at a time may use one.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define NEEDLE_MAX_VALUES 16
#define NEEDLE_MAX_CHARACTERS 200
/* Of letters and digits, so that a value is no way to blank a log. */
#define NEEDLE_MIN_BYTES 5
/* No spelling is longer. */
#define NEEDLE_MAX_SPELLING ((size_t)NEEDLE_MAX_CHARACTERS * 32)

typedef struct Needle Needle;

/* `values` are strings. An error has nothing of them. */
Needle *needle_new(const GPtrArray *values, GError **error);
void needle_free(Needle *needle);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Needle, needle_free)

/* It takes any bytes. */
bool needle_is_in(Needle *needle, const void *bytes, size_t length);

/* Puts a mask in place of each, which never lengthens the text. False for none, and for NULL. */
bool needle_scrub(Needle *needle, char *text);
