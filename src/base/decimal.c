#include "base/decimal.h"

#include <stdint.h>
#include <stdlib.h>

#include "base/reader.h"

#define LIMBS 4
#define LIMB_BITS 64
#define LIMB_DIGITS 19
#define EXACT_DOUBLE_UNITS ((Magnitude)1 << 53)
#define EXACT_DOUBLE_SCALE 22
#define MAX_EXPONENT 1000000
#define KEY_OF_ZERO 0x80
#define KEY_PLACES (DECIMAL_MAX_PRECISION + 1)
#define TEXT_BYTES (sizeof "-0." + DECIMAL_MAX_PRECISION + 1)

typedef unsigned __int128 Magnitude;

/* Holds the product of two magnitudes. The least limb comes first. */
typedef struct {
    uint64_t limbs[LIMBS];
} Wide;

#define TEN_POWERS_FROM(first)                                                                     \
    (first), (first)*10, (first)*100, (first)*1000, (first)*10000, (first)*100000,                 \
        (first)*1000000, (first)*10000000, (first)*100000000, (first)*1000000000,                  \
        (first)*10000000000, (first)*100000000000, (first)*1000000000000
#define TEN_TO_13 ((Magnitude)10000000000000)

static const Magnitude powers[DECIMAL_MAX_PRECISION + 1] = {
    TEN_POWERS_FROM((Magnitude)1),
    TEN_POWERS_FROM(TEN_TO_13),
    TEN_POWERS_FROM((TEN_TO_13) * (TEN_TO_13)),
};

__int128 decimal_power(int exponent)
{
    return (__int128)powers[exponent];
}

static Magnitude magnitude_of(Decimal value)
{
    return value.units < 0 ? -(Magnitude)value.units : (Magnitude)value.units;
}

static bool finish(Magnitude size, bool negative, DataType type, __int128 *units)
{
    *units = (__int128)(negative ? -size : size);
    return size < powers[type.precision];
}

/* Takes a size with `scale` digits of fraction to the type's scale. */
static bool finish_scaled(Magnitude size, int scale, bool negative, DataType type, __int128 *units)
{
    if (scale < type.scale && __builtin_mul_overflow(size, powers[type.scale - scale], &size))
        return false;
    if (scale - type.scale > DECIMAL_MAX_PRECISION) {
        size = 0;
    } else if (scale > type.scale) {
        Magnitude unit = powers[scale - type.scale];
        size = size / unit + (size % unit >= unit / 2);
    }
    return finish(size, negative, type, units);
}

static Wide wide_product(Magnitude a, Magnitude b)
{
    Wide product = {0};
    for (int i = 0; i < 2; i++) {
        Magnitude carry = 0;
        for (int j = 0; j < 2; j++) {
            carry += (Magnitude)(uint64_t)(a >> i * LIMB_BITS) * (uint64_t)(b >> j * LIMB_BITS) +
                     product.limbs[i + j];
            product.limbs[i + j] = (uint64_t)carry;
            carry >>= LIMB_BITS;
        }
        product.limbs[i + 2] = (uint64_t)carry;
    }
    return product;
}

/* In two's complement, so that it also subtracts. */
static Wide wide_sum(Wide a, Wide b, bool subtract)
{
    Magnitude carry = subtract;
    for (int i = 0; i < LIMBS; i++) {
        carry += (Magnitude)a.limbs[i] + (subtract ? ~b.limbs[i] : b.limbs[i]);
        a.limbs[i] = (uint64_t)carry;
        carry >>= LIMB_BITS;
    }
    return a;
}

/* Returns the remainder. */
static uint64_t wide_divide(Wide *wide, uint64_t divisor)
{
    Magnitude rest = 0;
    for (int i = LIMBS - 1; i >= 0; i--) {
        rest = rest << LIMB_BITS | wide->limbs[i];
        wide->limbs[i] = (uint64_t)(rest / divisor);
        rest %= divisor;
    }
    return (uint64_t)rest;
}

static bool finish_wide(Wide size, int scale, bool negative, DataType type, __int128 *units)
{
    bool rounds_up = false;
    while (scale > type.scale) {
        int digits = MIN(scale - type.scale, LIMB_DIGITS);
        uint64_t unit = (uint64_t)powers[digits];
        rounds_up = wide_divide(&size, unit) >= unit / 2;
        scale -= digits;
    }
    Magnitude low = (Magnitude)size.limbs[1] << LIMB_BITS | size.limbs[0];
    return !size.limbs[2] && !size.limbs[3] && low < powers[DECIMAL_MAX_PRECISION] &&
           finish_scaled(low + rounds_up, scale, negative, type, units);
}

bool decimal_rescale(Decimal value, DataType type, __int128 *units)
{
    return finish_scaled(magnitude_of(value), value.scale, value.units < 0, type, units);
}

bool decimal_add(Decimal a, Decimal b, DataType type, __int128 *units)
{
    int scale = MAX(a.scale, b.scale);
    Wide sum = wide_sum(wide_product(magnitude_of(a), powers[scale - a.scale]),
                        wide_product(magnitude_of(b), powers[scale - b.scale]),
                        (a.units < 0) != (b.units < 0));
    bool flipped = sum.limbs[LIMBS - 1] >> (LIMB_BITS - 1);
    if (flipped)
        sum = wide_sum((Wide){0}, sum, true);
    return finish_wide(sum, scale, (a.units < 0) != flipped, type, units);
}

bool decimal_subtract(Decimal a, Decimal b, DataType type, __int128 *units)
{
    return decimal_add(a, (Decimal){-b.units, b.scale}, type, units);
}

bool decimal_multiply(Decimal a, Decimal b, DataType type, __int128 *units)
{
    return finish_wide(wide_product(magnitude_of(a), magnitude_of(b)), a.scale + b.scale,
                       (a.units < 0) != (b.units < 0), type, units);
}

/* One step of long division. Ten times the rest may not fit, but twice the divisor does. */
static unsigned next_digit(Magnitude *rest, Magnitude divisor)
{
    unsigned digit = 0;
    Magnitude sum = 0;
    for (int i = 0; i < 10; i++) {
        sum += *rest;
        if (sum >= divisor) {
            sum -= divisor;
            digit++;
        }
    }
    *rest = sum;
    return digit;
}

/* Multiplies by as many of `places` tens as fit, and returns how many are left. */
static int shift_left(Magnitude *size, int places)
{
    for (int fitting = MIN(places, DECIMAL_MAX_PRECISION); fitting > 0; fitting--) {
        if (*size < powers[DECIMAL_MAX_PRECISION - fitting]) {
            *size *= powers[fitting];
            return places - fitting;
        }
    }
    return places;
}

bool decimal_divide(Decimal a, Decimal b, DataType type, __int128 *units)
{
    Magnitude dividend = magnitude_of(a);
    Magnitude divisor = magnitude_of(b);
    bool negative = (a.units < 0) != (b.units < 0);
    int places = type.scale - a.scale + b.scale;
    if (!divisor)
        return false;
    if (places < 0)
        return finish_scaled(dividend / divisor, a.scale - b.scale, negative, type, units);
    places = shift_left(&dividend, places);
    Magnitude quotient = dividend / divisor;
    Magnitude rest = dividend - quotient * divisor;
    for (; places > 0; places--) {
        if (quotient >= powers[DECIMAL_MAX_PRECISION - 1])
            return false;
        quotient = quotient * 10 + next_digit(&rest, divisor);
    }
    return finish(quotient + (rest >= divisor - rest), negative, type, units);
}

bool decimal_remainder(Decimal a, Decimal b, DataType type, __int128 *units)
{
    Magnitude rest = magnitude_of(a);
    Magnitude divisor = magnitude_of(b);
    int scale = MAX(a.scale, b.scale);
    if (!divisor)
        return false;
    /* A divisor that outgrows 38 digits is larger than the dividend. */
    if (shift_left(&divisor, scale - b.scale) == 0) {
        int places = shift_left(&rest, scale - a.scale);
        for (rest %= divisor; places > 0; places--)
            next_digit(&rest, divisor);
    }
    return finish_scaled(rest, scale, a.units < 0, type, units);
}

/* A number's text from its first digit that is not zero to its last, with any point among them. */
typedef struct {
    bool negative;
    Reader digits;
    int64_t count;
    int64_t whole; /* how many places the first of them stands before the point */
} Spelling;

static bool read_exponent(Reader *reader, int64_t *exponent)
{
    *exponent = 0;
    if (!reader_take(reader, 'e') && !reader_take(reader, 'E'))
        return true;
    bool negative = reader_take_sign(reader);
    bool seen = reader_sees_digit(reader);
    for (; reader_sees_digit(reader); reader->at++)
        *exponent = MIN(*exponent * 10 + (*reader->at - '0'), MAX_EXPONENT);
    *exponent = negative ? -*exponent : *exponent;
    return seen;
}

static bool read_spelling(const char *text, size_t length, Spelling *spelling)
{
    Reader reader = reader_trimmed(text, length);
    spelling->negative = reader_take_sign(&reader);
    const char *first = reader.at;
    size_t count = reader_skip_digits(&reader);
    const char *point = reader.at;
    if (reader_take(&reader, '.'))
        count += reader_skip_digits(&reader);
    const char *end = reader.at;
    int64_t exponent;
    if (!count || !read_exponent(&reader, &exponent) || !reader_at_end(&reader))
        return false;
    while (first < end && (*first == '0' || *first == '.'))
        first++;
    while (first < end && (end[-1] == '0' || end[-1] == '.'))
        end--;
    spelling->digits = (Reader){first, end};
    spelling->count = end - first - (first < point && point < end);
    spelling->whole = first == end ? 0 : point - first + (first > point) + exponent;
    return true;
}

static int take_digit(Reader *digits)
{
    reader_take(digits, '.');
    return reader_at_end(digits) ? 0 : *digits->at++ - '0';
}

bool decimal_parse(const char *text, size_t length, DataType type, __int128 *units)
{
    Spelling spelling;
    if (!read_spelling(text, length, &spelling) || spelling.whole > type.precision - type.scale)
        return false;
    int64_t kept = spelling.whole + type.scale;
    Magnitude size = 0;
    for (int64_t i = 0; i < kept; i++)
        size = size * 10 + (unsigned)take_digit(&spelling.digits);
    bool rounds_up = kept >= 0 && take_digit(&spelling.digits) >= 5;
    return finish(size + rounds_up, spelling.negative, type, units);
}

bool decimal_measure(const char *text, size_t length, DataType *type, bool *is_exact)
{
    Spelling spelling;
    if (!read_spelling(text, length, &spelling) || spelling.whole > DECIMAL_MAX_PRECISION)
        return false;
    int whole = (int)MAX(spelling.whole, 0);
    int64_t fraction = MAX(spelling.count - spelling.whole, 0);
    int scale = (int)MIN(fraction, DECIMAL_MAX_PRECISION - whole);
    *type = (DataType){.kind = TYPE_DECIMAL, .precision = MAX(whole + scale, 1), .scale = scale};
    *is_exact = scale == fraction;
    return true;
}

Decimal decimal_trim(Decimal value)
{
    for (; value.scale > 0 && value.units % 10 == 0; value.scale--)
        value.units /= 10;
    return value;
}

/* Writes backwards from `end`, and returns the start. */
static char *print(Decimal value, char *end)
{
    Magnitude size = magnitude_of(value);
    for (int place = 0; size || place <= value.scale; place++) {
        if (value.scale && place == value.scale)
            *--end = '.';
        /* Dividing 128 bits is many times slower. */
        Magnitude tenth = size >> LIMB_BITS ? size / 10 : (uint64_t)size / 10;
        *--end = (char)('0' + (size - tenth * 10));
        size = tenth;
    }
    if (value.units < 0)
        *--end = '-';
    return end;
}

void decimal_append(GString *out, Decimal value)
{
    char text[TEXT_BYTES];
    const char *start = print(value, text + sizeof text);
    g_string_append_len(out, start, text + sizeof text - start);
}

/* One byte has the sign and the place of the first digit, and each other has two digits. */
bool decimal_append_text_key(GString *out, const char *text, size_t length)
{
    Spelling spelling;
    if (!read_spelling(text, length, &spelling))
        return false;
    int sign = spelling.negative ? -1 : 1;
    int place = (int)CLAMP(spelling.whole, -KEY_PLACES, KEY_PLACES) + KEY_PLACES + 1;
    g_string_append_c(out, (char)(KEY_OF_ZERO + (spelling.count ? sign * place : 0)));
    for (int64_t i = 0; i < spelling.count; i += 2) {
        int tens = take_digit(&spelling.digits);
        int pair = tens * 10 + take_digit(&spelling.digits);
        g_string_append_c(out, (char)(KEY_OF_ZERO + sign * (pair + 1)));
    }
    /* More digits take a number further from zero, on either side. */
    g_string_append_c(out, (char)KEY_OF_ZERO);
    return true;
}

void decimal_append_key(GString *out, Decimal value)
{
    char text[TEXT_BYTES];
    const char *start = print(value, text + sizeof text);
    decimal_append_text_key(out, start, (size_t)(text + sizeof text - start));
}

double decimal_to_real(Decimal value, bool is_float)
{
    if (!is_float && magnitude_of(value) <= EXACT_DOUBLE_UNITS && value.scale <= EXACT_DOUBLE_SCALE)
        return (double)(int64_t)value.units / (double)powers[value.scale];
    char text[TEXT_BYTES] = {0};
    const char *start = print(value, text + sizeof text - 1);
    return is_float ? strtof(start, NULL) : strtod(start, NULL);
}
