/* Impala's numbers: C's mathematics, bits, and casts to and from text. */
#include "sql/query/impala/numbers.h"

#include <math.h>

#include "exec/worker/udf/impala/functions.h"

#define DOUBLE(index) UDF_ARGUMENT(call, double, index)
#define BIGINT(index) UDF_ARGUMENT(call, int64_t, index)
#define KILOBYTE 1024.0

/* The engine fails where these give NaN or an infinity. */
#define AS_IN_C(name)                                                                              \
    static bool c_##name(UdfCall *call)                                                            \
    {                                                                                              \
        UDF_RESULT(call, double) = name(DOUBLE(0));                                                \
        return true;                                                                               \
    }

AS_IN_C(sqrt)
AS_IN_C(log)
AS_IN_C(log10)
AS_IN_C(asin)
AS_IN_C(acos)
AS_IN_C(tan)

static void divide(UdfCall *call)
{
    for (; call->row < call->rows; call->row++)
        UDF_RESULT(call, double) = DOUBLE(0) / DOUBLE(1);
}

static bool round_double(UdfCall *call)
{
    double factor = pow(10, (double)BIGINT(1));
    UDF_RESULT(call, double) = trunc(DOUBLE(0) * factor + (DOUBLE(0) < 0 ? -0.5 : 0.5)) / factor;
    return true;
}

static uint64_t low_bits(uint64_t bits, int64_t width)
{
    return bits & UINT64_MAX >> (64 - width);
}

/* The last argument is the width of the type. */
static bool give_bits(UdfCall *call, uint64_t bits)
{
    int64_t unused = 64 - BIGINT(call->count - 1);
    UDF_RESULT(call, int64_t) = (int64_t)(bits << unused) >> unused;
    return true;
}

static uint64_t shifted(uint64_t bits, int64_t count, int64_t width)
{
    if (ABS(count) >= width)
        return 0;
    return count < 0 ? low_bits(bits, width) >> -count : bits << count;
}

static bool shift(UdfCall *call)
{
    return give_bits(call, shifted((uint64_t)BIGINT(0), BIGINT(1), BIGINT(2)));
}

static bool rotate(UdfCall *call)
{
    uint64_t bits = (uint64_t)BIGINT(0);
    int64_t width = BIGINT(2), count = (BIGINT(1) % width + width) % width;
    return give_bits(call, shifted(bits, count, width) | shifted(bits, count - width, width));
}

static bool set_bit(UdfCall *call)
{
    int64_t place = BIGINT(1), bit = BIGINT(2);
    if (place < 0 || place >= BIGINT(3))
        return udf_fail(call, "Invalid bit position: %" G_GINT64_FORMAT, place);
    if (bit != 0 && bit != 1)
        return udf_fail(call, "Invalid bit value: %" G_GINT64_FORMAT, bit);
    return give_bits(call, ((uint64_t)BIGINT(0) & ~(1ULL << place)) | (uint64_t)bit << place);
}

static bool float_text(UdfCall *call)
{
    impala_append_real(call->out, UDF_ARGUMENT(call, float, 0), true);
    return true;
}

static bool double_text(UdfCall *call)
{
    impala_append_real(call->out, DOUBLE(0), false);
    return true;
}

/* On its way to a decimal of that scale, a real is multiplied and rounded as a double. */
static bool real_digits(UdfCall *call)
{
    int scale = UDF_ARGUMENT(call, int32_t, 1);
    g_string_printf(call->out, "1e%d", scale);
    double units = round(DOUBLE(0) * g_ascii_strtod(call->out->str, NULL));
    g_string_printf(call->out, "%.0fe-%d", units, scale);
    return isfinite(units) || udf_fail(call, "Decimal expression overflowed");
}

static bool text_to_bigint(UdfCall *call)
{
    UdfText text = udf_text(call, 0);
    return impala_parse_integer(text.at, text.length, &UDF_RESULT(call, int64_t));
}

static bool text_to_double(UdfCall *call)
{
    UdfText text = udf_text(call, 0);
    return impala_parse_real(text.at, text.length, &UDF_RESULT(call, double));
}

static bool text_to_float(UdfCall *call)
{
    UdfText text = udf_text(call, 0);
    double value = 0;
    bool valid = impala_parse_real(text.at, text.length, &value);
    UDF_RESULT(call, float) = (float)value;
    return valid;
}

static bool size_text(UdfCall *call)
{
    static const char *const units[] = {"B", "KB", "MB", "GB"};
    double size = (double)BIGINT(0);
    size_t unit = 0;
    for (; unit + 1 < G_N_ELEMENTS(units) && fabs(size) >= KILOBYTE; unit++)
        size /= KILOBYTE;
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_printf(call->out, BIGINT(0) ? "%s %s" : "0",
                    g_ascii_formatd(digits, sizeof digits, "%.2f", size), units[unit]);
    return true;
}

const Udf udf_impala_numbers[] = {
    {"impala_sqrt", "d>d", .row = c_sqrt},
    {"impala_log", "d>d", .row = c_log},
    {"impala_log10", "d>d", .row = c_log10},
    {"impala_asin", "d>d", .row = c_asin},
    {"impala_acos", "d>d", .row = c_acos},
    {"impala_tan", "d>d", .row = c_tan},
    {"impala_divide", "dd>d", .chunk = divide},
    {"impala_round", "dl>d", .row = round_double},
    {"impala_shift", "lll>l", .row = shift},
    {"impala_rotate", "lll>l", .row = rotate},
    {"impala_set_bit", "llll>l", .row = set_bit},
    {"impala_float_text", "f>s", .row = float_text},
    {"impala_double_text", "d>s", .row = double_text},
    {"impala_real_digits", "di>s", .row = real_digits},
    {"impala_text_to_bigint", "s>l", .row = text_to_bigint},
    {"impala_text_to_double", "s>d", .row = text_to_double},
    {"impala_text_to_float", "s>f", .row = text_to_float},
    {"impala_size_text", "l>s", .row = size_text},
    {0},
};
