/* Integers, floating-point numbers and booleans, read and written as Hive's casts do. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* A fraction is dropped, and an exponent is refused. */
bool number_parse_integer(const char *text, size_t length, int64_t *value);

/* Java's forms, with NaN, Infinity and a closing d or f. A float is rounded once. */
bool number_parse_real(const char *text, size_t length, bool is_float, double *value);

/* Any text is true but the empty one, false, no, off and 0. */
bool number_parse_boolean(const char *text, size_t length);

/* Java's form: 100.0 and 0.001, but 1.0E7 and 1.0E-4. */
void number_append_real(GString *out, double value, bool is_float);

/* As Java does: towards zero, NaN as 0, and the nearest end of the range for what lies outside. */
int64_t number_truncate(double value, int64_t min, int64_t max);
