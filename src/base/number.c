#include "base/number.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "base/reader.h"

#define SHORT_TEXT 64

bool number_parse_integer(const char *text, size_t length, int64_t *value)
{
    Reader reader = reader_trimmed(text, length);
    bool negative = reader_take_sign(&reader);
    bool has_digits = reader_sees_digit(&reader);
    /* It is gathered below zero, where there is room for one more. */
    int64_t below = 0;
    while (reader_sees_digit(&reader))
        if (__builtin_mul_overflow(below, 10, &below) ||
            __builtin_sub_overflow(below, *reader.at++ - '0', &below))
            return false;
    if (reader_take(&reader, '.'))
        has_digits |= reader_skip_digits(&reader) > 0;
    if (!has_digits || !reader_at_end(&reader) || (!negative && below == INT64_MIN))
        return false;
    *value = negative ? below : -below;
    return true;
}

static bool take_letter(Reader *reader, char lower)
{
    return reader_take(reader, lower) || reader_take(reader, g_ascii_toupper(lower));
}

static size_t skip_mantissa_digits(Reader *reader, bool is_hex)
{
    const char *start = reader->at;
    while (reader_sees_digit(reader) ||
           (is_hex && !reader_at_end(reader) && g_ascii_isxdigit(*reader->at)))
        reader->at++;
    return (size_t)(reader->at - start);
}

/* strtod takes more than Java does, such as "inf" and "0x10". */
static bool is_java_real(Reader reader)
{
    reader_take_sign(&reader);
    if (reader_rest_is(&reader, "NaN") || reader_rest_is(&reader, "Infinity"))
        return true;
    Reader hex = reader;
    bool is_hex = reader_take(&hex, '0') && take_letter(&hex, 'x');
    if (is_hex)
        reader = hex;
    size_t digits = skip_mantissa_digits(&reader, is_hex);
    if (reader_take(&reader, '.'))
        digits += skip_mantissa_digits(&reader, is_hex);
    if (take_letter(&reader, is_hex ? 'p' : 'e')) {
        reader_take_sign(&reader);
        if (!reader_skip_digits(&reader))
            return false;
    } else if (is_hex) {
        return false;
    }
    if (!take_letter(&reader, 'd'))
        take_letter(&reader, 'f');
    return digits && reader_at_end(&reader);
}

bool number_parse_real(const char *text, size_t length, bool is_float, double *value)
{
    Reader reader = reader_trimmed(text, length);
    if (!is_java_real(reader))
        return false;
    length = (size_t)(reader.end - reader.at);
    char on_stack[SHORT_TEXT];
    g_autofree char *on_heap = length < sizeof on_stack ? NULL : g_malloc(length + 1);
    char *ended = memcpy(on_heap ? on_heap : on_stack, reader.at, length);
    ended[length] = '\0';
    *value = is_float ? strtof(ended, NULL) : strtod(ended, NULL);
    return true;
}

bool number_parse_boolean(const char *text, size_t length)
{
    static const char *const falsehoods[] = {"", "0", "no", "off", "false"};
    for (size_t i = 0; i < G_N_ELEMENTS(falsehoods); i++)
        if (length == strlen(falsehoods[i]) && !g_ascii_strncasecmp(text, falsehoods[i], length))
            return false;
    return true;
}

/* Fills in the fewest digits that read back as `value`, and returns the first one's exponent. */
static int shortest_digits(double value, bool is_float, char digits[G_ASCII_DTOSTR_BUF_SIZE])
{
    /* Every shorter form of a normal number is the one with this many digits, less its zeros. */
    int count = is_float ? FLT_DIG : DBL_DIG;
    if (value < (is_float ? FLT_MIN : DBL_MIN))
        count = 2;
    do
        g_snprintf(digits, G_ASCII_DTOSTR_BUF_SIZE, "%.*e", count++ - 1, value);
    while ((is_float ? strtof(digits, NULL) : strtod(digits, NULL)) != value);
    char *end = strchr(digits, 'e');
    int exponent = (int)strtol(end + 1, NULL, 10);
    while (end[-1] == '0')
        end--;
    *end = '\0';
    memmove(digits + 1, digits + 2, (size_t)(end - digits - 1));
    return exponent;
}

/*
 * The same for a whole number below 2^63, as Java does up to version 18: it rounds away only the
 * digits that lie wholly below half the gap to the next value, so more than the fewest may stay.
 */
static int whole_digits(double value, bool is_float, char digits[G_ASCII_DTOSTR_BUF_SIZE])
{
    int spare_bits = ilogb(value) - (is_float ? FLT_MANT_DIG : DBL_MANT_DIG) - 1;
    uint64_t unit = 1;
    while (spare_bits > 0 && unit * 10 <= (uint64_t)1 << spare_bits)
        unit *= 10;
    int length = g_snprintf(digits, G_ASCII_DTOSTR_BUF_SIZE, "%" G_GUINT64_FORMAT,
                            ((uint64_t)value + unit / 2) / unit * unit);
    for (int last = length - 1; last > 0 && digits[last] == '0'; last--)
        digits[last] = '\0';
    return length - 1;
}

void number_append_real(GString *out, double value, bool is_float)
{
    if (signbit(value) && !isnan(value))
        g_string_append_c(out, '-');
    if (!isfinite(value)) {
        g_string_append(out, isnan(value) ? "NaN" : "Infinity");
        return;
    }
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    double size = fabs(value);
    bool is_whole = size >= 1 && size < (double)INT64_MAX && size == floor(size);
    int exponent = (is_whole ? whole_digits : shortest_digits)(size, is_float, digits);
    int count = (int)strlen(digits);
    bool plain = exponent >= -3 && exponent < 7;
    int units = plain ? exponent : 0;
    for (int i = MIN(units, 0); i < MAX(count, units + 2); i++) {
        g_string_append_c(out, i >= 0 && i < count ? digits[i] : '0');
        if (i == units)
            g_string_append_c(out, '.');
    }
    if (!plain)
        g_string_append_printf(out, "E%d", exponent);
}

int64_t number_truncate(double value, int64_t min, int64_t max)
{
    if (isnan(value))
        return 0;
    return value <= (double)min ? min : value >= (double)max ? max : (int64_t)value;
}
