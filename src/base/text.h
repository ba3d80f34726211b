/* Small text conventions that every layer shares. Returned strings are the caller's to free. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The form in which names are stored and compared: trimmed and in lower case. */
char *text_fold(const char *name);

/* Valid UTF-8 with control characters spelled out, fit for a terminal or a log. */
char *text_printable(const char *text, gssize length);

/* Appends bytes as Java decodes them: each malformed sequence becomes U+FFFD. */
void text_append_decoded(GString *text, const char *at, size_t length);

/* At most `max_bytes` of UTF-8 text, with "..." after it if some was cut. */
char *text_shorten(const char *text, size_t max_bytes);

/* The shortest digits that read back as `value`, laid out as Java (and so Hive) prints them. */
char *text_from_double(double value);

/* Appends `text` between two `quote` characters, doubling those inside, as SQL and CSV do. */
void text_append_quoted(GString *out, const char *text, char quote);

/* The edit distance between two short ASCII words, ignoring case. A swap is one edit. */
unsigned text_distance(const char *a, const char *b);

/* Reads a UTF-8 text file, less its byte-order mark. */
char *text_read_file(const char *path, GError **error);

/* The same for `length` bytes and a NUL that were read another way. `path` is for the error. */
char *text_from_file_contents(const char *path, const char *text, size_t length, GError **error);

/* The bytes of a byte-order mark at the start of `text`, or 0. */
size_t text_mark_length(const char *text);

/* For g_ptr_array_sort on an array of strings. */
int text_compare_indirect(const void *a, const void *b);

/* The keys of a table of strings, sorted. The array borrows them. */
GPtrArray *text_sorted_keys(GHashTable *table);

/* Joins an array of strings. */
char *text_join(const GPtrArray *parts, const char *separator);
