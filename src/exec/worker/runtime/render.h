/* The text that HiveServer2 sends for arrays, maps and structs. */
#pragma once

#include "exec/worker/runtime/duck.h"

/* Whether the type is nested, and all that it holds has a text. */
bool render_accepts_nested(duckdb_logical_type type);

/* A new vector with a string for each value that is not NULL. */
duckdb_vector render_column(duckdb_vector values, idx_t rows);

/* Appends bytes as Java decodes them: each malformed sequence becomes U+FFFD. */
void render_bytes(GString *text, duckdb_string_t *bytes);

/* Appends a string as it stands inside a nested value. */
void render_quoted(GString *text, const char *at, size_t length);
