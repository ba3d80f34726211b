#include "sql/query/function/java/rounding.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/decimal.h"

#define MAX_EXACT_POWER 22
#define MAX_PLACES 400
#define SURE_DIGITS 15
#define ALL_DIGITS 17
/* Below this, scaling errs by far less than TIE_MARGIN. */
#define MAX_QUICK 1e12
#define TIE_MARGIN 0.01

__int128 rounding_integer(__int128 value, int places, Rounding rounding)
{
    if (places >= 0)
        return value;
    if (places < -DECIMAL_MAX_PRECISION + 1)
        return 0;
    __int128 unit = decimal_power(-places), rest = value % unit;
    __int128 twice = 2 * (rest < 0 ? -rest : rest);
    bool tie_goes_away = rounding == ROUND_HALF_UP || value / unit % 2;
    bool away = rounding != ROUND_DOWN && (twice > unit || (twice == unit && tie_goes_away));
    return value - rest + (!away ? 0 : value < 0 ? -unit : unit);
}

/* The fewest digits that read back as the magnitude of `value`. The scale may be negative. */
static Decimal shortest_digits(double value)
{
    char text[32];
    int digits = SURE_DIGITS;
    for (;; digits++) {
        snprintf(text, sizeof text, "%.*e", digits - 1, fabs(value));
        if (digits == ALL_DIGITS || g_ascii_strtod(text, NULL) == fabs(value))
            break;
    }
    char *exponent = NULL;
    text[1] = text[0];
    int64_t units = g_ascii_strtoll(text + 1, &exponent, 10);
    return (Decimal){units, digits - 1 - (int)g_ascii_strtoll(exponent + 1, NULL, 10)};
}

static double round_digits(double value, int places, Rounding rounding)
{
    Decimal digits = shortest_digits(value);
    char text[48];
    snprintf(text, sizeof text, "%" G_GINT64_FORMAT "e%d",
             (int64_t)rounding_integer(digits.units, places - digits.scale, rounding),
             -digits.scale);
    return copysign(g_ascii_strtod(text, NULL), value);
}

/* Adding zero turns -0.0 into the 0.0 that a decimal gives. */
double rounding_double(double value, int places, Rounding rounding)
{
    if (!isfinite(value))
        return value;
    if (places >= 0 && places <= MAX_EXACT_POWER) {
        double power = (double)decimal_power(places), scaled = value * power;
        double whole = trunc(scaled);
        if (rounding == ROUND_DOWN && fabs(scaled) < 0x1p53) {
            bool falls_short = whole == scaled && fma(value, power, -scaled) * value < 0;
            return (whole - (falls_short ? copysign(1, value) : 0)) / power + 0.0;
        }
        if (fabs(scaled) < MAX_QUICK && fabs(fabs(scaled - whole) - 0.5) > TIE_MARGIN)
            return round(scaled) / power + 0.0;
    }
    return round_digits(value, CLAMP(places, -MAX_PLACES, MAX_PLACES), rounding) + 0.0;
}

static void add_one(GString *out, size_t first_digit)
{
    for (size_t i = out->len; i-- > first_digit;) {
        if (out->str[i] == '.')
            continue;
        if (out->str[i]++ < '9')
            return;
        out->str[i] = '0';
    }
    g_string_insert_c(out, (gssize)first_digit, '1');
}

void rounding_append_text(GString *out, const char *number, size_t length, int places,
                          Rounding rounding)
{
    const char *end = number + length, *point = memchr(number, '.', length);
    const char *next = point ? point + 1 : end;
    size_t first_digit = out->len + (*number == '-');
    g_string_append_len(out, number, (point ? point : end) - number);
    if (out->len == first_digit)
        g_string_append_c(out, '0');
    if (places)
        g_string_append_c(out, '.');
    for (int i = 0; i < places; i++)
        g_string_append_c(out, next < end ? *next++ : '0');
    if (next == end || *next < '5' || rounding == ROUND_DOWN)
        return;
    bool is_tie = *next++ == '5';
    for (; next < end; next++)
        is_tie &= *next == '0';
    if (!is_tie || rounding == ROUND_HALF_UP || (out->str[out->len - 1] - '0') % 2)
        add_one(out, first_digit);
}

void rounding_append_double(GString *out, double value, int places, Rounding rounding)
{
    Decimal digits = decimal_trim(shortest_digits(value));
    if (rounding == ROUND_HALF_EVEN && digits.scale > places) {
        g_string_append_printf(out, "%.*f", places, value);
        return;
    }
    g_autoptr(GString) text = g_string_new(signbit(value) ? "-" : "");
    g_string_append_printf(text, "%0*" G_GINT64_FORMAT "%.*d", MAX(digits.scale, 0) + 1,
                           (int64_t)digits.units, MAX(-digits.scale, 0), 0);
    if (digits.scale > 0)
        g_string_insert_c(text, (gssize)text->len - digits.scale, '.');
    rounding_append_text(out, text->str, text->len, places, rounding);
}
