/* Exact decimals of up to 38 digits. Rounding is half away from zero, as in Hive. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "base/column.h"

typedef struct {
    __int128 units; /* the value times ten to the `scale` */
    int scale;
} Decimal;

/* Ten to the power of 0 to 38. */
__int128 decimal_power(int exponent);

/*
 * These give the units of a result of `type`. They are false if it has too many digits for that
 * type, or if the divisor is zero.
 */
bool decimal_rescale(Decimal value, DataType type, __int128 *units);
bool decimal_add(Decimal a, Decimal b, DataType type, __int128 *units);
bool decimal_subtract(Decimal a, Decimal b, DataType type, __int128 *units);
bool decimal_multiply(Decimal a, Decimal b, DataType type, __int128 *units);
bool decimal_divide(Decimal a, Decimal b, DataType type, __int128 *units);
bool decimal_remainder(Decimal a, Decimal b, DataType type, __int128 *units);
bool decimal_parse(const char *text, size_t length, DataType type, __int128 *units);

/* The narrowest type for a number's text. If its fraction is too long for any, *is_exact is false.
 */
bool decimal_measure(const char *text, size_t length, DataType *type, bool *is_exact);

/*
 * Appends bytes that sort as the numbers do, however many digits those have. Numbers too large or
 * too small for any decimal are not told apart. False if the text is no number.
 */
void decimal_append_key(GString *out, Decimal value);
bool decimal_append_text_key(GString *out, const char *text, size_t length);

/* Without the zeros at the end of its fraction. */
Decimal decimal_trim(Decimal value);

/* With all the digits of its scale. */
void decimal_append(GString *out, Decimal value);

/* The nearest double or float. */
double decimal_to_real(Decimal value, bool is_float);
