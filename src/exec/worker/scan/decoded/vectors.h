/* Writing values into the engine's vectors, for decoders. */
#pragma once

#include <duckdb.h>
#include <glib.h>
#include <jansson.h>

G_BEGIN_DECLS

#include "base/column.h"

/* A struct's fields become NULL with it. */
void vector_set_null(duckdb_vector vector, idx_t row);

/* `strings` is the vector's data. */
void vector_put_bytes(duckdb_vector vector, duckdb_string_t *strings, idx_t row, const char *bytes,
                      size_t length);

/* The same for text, in which what is not UTF-8 becomes U+FFFD. A CHAR loses its padding. */
void vector_put_text(duckdb_vector vector, duckdb_string_t *strings, idx_t row, const char *text,
                     size_t length, bool is_padded);

bool vector_is_ascii(const char *text, size_t length);

/* `values` is the vector's data. False if the units have too many digits for the type. */
bool vector_put_decimal(void *values, DataType type, idx_t row, __int128 units);

/* Values that rows can stand for by their places. The engine then works on each value once. */
typedef struct Dictionary Dictionary;

/* It has the type of `like`, and a NULL after its `count` values. */
Dictionary *dictionary_new(duckdb_vector like, idx_t count);
void dictionary_free(Dictionary *dictionary);
duckdb_vector dictionary_values(Dictionary *dictionary);

/* Makes the vector stand for values of the dictionary, and gives the places to be filled in. */
uint32_t *dictionary_show(Dictionary *dictionary, duckdb_vector vector, idx_t rows);

G_END_DECLS
