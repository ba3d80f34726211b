/* Numbers, read and written as Impala's casts do. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Digits alone, with an optional sign. */
bool impala_parse_integer(const char *text, size_t length, int64_t *value);

/* With inf, infinity and nan in any case. False for what is too large for a double. */
bool impala_parse_real(const char *text, size_t length, double *value);

/* C's form: 100, 0.001 and 1e+20. */
void impala_append_real(GString *out, double value, bool is_float);
