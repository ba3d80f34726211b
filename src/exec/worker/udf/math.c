/* Rounding, bits and bases, and numbers as text. */
#include <math.h>

#include "base/number.h"
#include "exec/worker/udf/functions.h"
#include "sql/query/function/java/rounding.h"

/* Java writes no more for a double. */
#define MAX_FORMAT_PLACES 340
#define MAX_BASE 36

#define DOUBLE(index) UDF_ARGUMENT(call, double, index)
#define INT(index) UDF_ARGUMENT(call, int32_t, index)
#define BIGINT(index) UDF_ARGUMENT(call, int64_t, index)

static bool give_double(UdfCall *call, double value)
{
    UDF_RESULT(call, double) = value;
    return true;
}

static bool give_bigint(UdfCall *call, int64_t value)
{
    UDF_RESULT(call, int64_t) = value;
    return true;
}

#define ROUNDERS(name, rounding)                                                                   \
    static bool name##_double(UdfCall *call)                                                       \
    {                                                                                              \
        return give_double(call, rounding_double(DOUBLE(0), INT(1), rounding));                    \
    }                                                                                              \
    static bool name##_integer(UdfCall *call)                                                      \
    {                                                                                              \
        return give_bigint(call, (int64_t)rounding_integer(BIGINT(0), INT(1), rounding));          \
    }

ROUNDERS(round, ROUND_HALF_UP)
ROUNDERS(bround, ROUND_HALF_EVEN)
ROUNDERS(trunc, ROUND_DOWN)

static bool to_long(UdfCall *call)
{
    return give_bigint(call, number_truncate(DOUBLE(0), INT64_MIN, INT64_MAX));
}

static bool power(UdfCall *call)
{
    bool is_undefined = fabs(DOUBLE(0)) == 1 && !isfinite(DOUBLE(1));
    return give_double(call, is_undefined ? NAN : pow(DOUBLE(0), DOUBLE(1)));
}

/* The C library's cbrt misses some exact roots, such as that of 27. */
static bool cube_root(UdfCall *call)
{
    return give_double(call, (double)cbrtl(DOUBLE(0)));
}

/* A value, a distance, the value's width in bits, and << or >>>. */
static bool shift(UdfCall *call)
{
    bool is_int = INT(2) == 32;
    uint64_t bits = is_int ? (uint32_t)BIGINT(0) : (uint64_t)BIGINT(0);
    int distance = INT(1) & (INT(2) - 1);
    bits = *udf_text(call, 3).at == '<' ? bits << distance : bits >> distance;
    return give_bigint(call, is_int ? (int32_t)bits : (int64_t)bits);
}

/* Stops at what is not a digit. A number past 64 bits is the largest that fits. */
static uint64_t read_in_base(const char *at, const char *end, int base)
{
    uint64_t value = 0;
    for (; at < end && g_ascii_isalnum(*at); at++) {
        int digit = g_ascii_isdigit(*at) ? *at - '0' : g_ascii_tolower(*at) - 'a' + 10;
        if (digit >= base)
            break;
        if (!g_uint64_checked_mul(&value, value, base) ||
            !g_uint64_checked_add(&value, value, digit))
            return UINT64_MAX;
    }
    return value;
}

static bool convert_base(UdfCall *call)
{
    UdfText text = udf_text(call, 0);
    int from = INT(1), to = INT(2);
    if (from < 2 || from > MAX_BASE || to < -MAX_BASE || to > MAX_BASE || abs(to) < 2 ||
        !text.length)
        return false;
    bool negative = *text.at == '-';
    uint64_t value = read_in_base(text.at + negative, text.at + text.length, from);
    bool top_bit = value > INT64_MAX;
    if (to > 0 && negative)
        value = top_bit ? UINT64_MAX : -value;
    else if (to < 0 && top_bit)
        value = -value;
    do
        g_string_prepend_c(call->out, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[value % abs(to)]);
    while (value /= abs(to));
    if (to < 0 && (negative || top_bit))
        g_string_prepend_c(call->out, '-');
    return true;
}

static bool group_digits(GString *number, int size)
{
    gssize first = *number->str == '-';
    for (gssize at = (gssize)strcspn(number->str, ".") - size; size > 0 && at > first; at -= size)
        g_string_insert_c(number, at, ',');
    return true;
}

static bool check_places(UdfCall *call)
{
    return (INT(1) >= 0 && INT(1) <= MAX_FORMAT_PLACES) ||
           udf_fail(call, "format_number takes no negative number of places, and at most %d",
                    MAX_FORMAT_PLACES);
}

static bool format_number(UdfCall *call)
{
    UdfText number = udf_text(call, 0);
    if (!check_places(call))
        return false;
    rounding_append_text(call->out, number.at, number.length, INT(1), ROUND_HALF_EVEN);
    return group_digits(call->out, 3);
}

static bool format_double(UdfCall *call)
{
    double value = DOUBLE(0);
    if (!check_places(call))
        return false;
    if (!isfinite(value))
        return g_string_append(call->out, isnan(value) ? "NaN" : value < 0 ? "-∞" : "∞");
    rounding_append_double(call->out, value, INT(1), ROUND_HALF_EVEN);
    return group_digits(call->out, 3);
}

/* A formatted number, its least digits before and after the point, and the size of a group. */
static bool lay_out_number(UdfCall *call)
{
    UdfText text = udf_text(call, 0);
    GString *out = call->out;
    for (size_t i = 0; i < text.length; i++)
        if (text.at[i] != ',')
            g_string_append_c(out, text.at[i]);
    gssize first = *out->str == '-';
    if (!g_ascii_isdigit(out->str[first]))
        return true;
    size_t point = strcspn(out->str, ".");
    while (out->len > point + 1 + INT(2) && out->str[out->len - 1] == '0')
        g_string_truncate(out, out->len - 1);
    if (out->len == point + 1)
        g_string_truncate(out, point);
    if (!INT(1) && out->str[first] == '0' && out->len > point)
        g_string_erase(out, first, 1);
    for (gssize digits = (gssize)point - first; digits < INT(1); digits++)
        g_string_insert_c(out, first, '0');
    return group_digits(out, INT(3));
}

static bool check_fraction(UdfCall *call)
{
    if (DOUBLE(0) >= 0 && DOUBLE(0) <= 1)
        return give_double(call, DOUBLE(0));
    return udf_fail(call, "a percentile must be from 0 to 1");
}

/* Of a map from sorted values to their counts. A bin's rows spread back to the value before it. */
static bool quantile(UdfCall *call)
{
    duckdb_list_entry bins = UDF_ARGUMENT(call, duckdb_list_entry, 0);
    duckdb_vector entries = duckdb_list_vector_get_child(call->arguments[0].vector);
    const double *values = duckdb_vector_get_data(duckdb_struct_vector_get_child(entries, 0));
    const int64_t *counts = duckdb_vector_get_data(duckdb_struct_vector_get_child(entries, 1));
    double fraction = DOUBLE(1), total = 0, before = 0;
    for (idx_t i = bins.offset; i < bins.offset + bins.length; i++)
        total += (double)counts[i];
    for (idx_t i = bins.offset; i < bins.offset + bins.length; i++) {
        double count = (double)counts[i];
        if ((before + count) / total < fraction)
            before += count;
        else if (i == bins.offset)
            return give_double(call, values[i]);
        else
            return give_double(call, values[i - 1] + (fraction * total - before) *
                                                         (values[i] - values[i - 1]) / count);
    }
    return false;
}

const Udf udf_math[] = {
    {"hive_round", "di>d", .row = round_double},
    {"hive_round_integer", "li>l", .row = round_integer},
    {"hive_bround", "di>d", .row = bround_double},
    {"hive_bround_integer", "li>l", .row = bround_integer},
    {"hive_trunc", "di>d", .row = trunc_double},
    {"hive_trunc_integer", "li>l", .row = trunc_integer},
    {"hive_long", "d>l", .row = to_long},
    {"hive_pow", "dd>d", .row = power},
    {"hive_cbrt", "d>d", .row = cube_root},
    {"hive_shift", "liis>l", .row = shift},
    {"hive_conv", "sii>s", .row = convert_base},
    {"hive_format_number", "si>s", .row = format_number},
    {"hive_format_double", "di>s", .row = format_double},
    {"hive_lay_out_number", "siii>s", .row = lay_out_number},
    {"hive_fraction", "d>d", .row = check_fraction},
    {"hive_quantile", "?d>d", .row = quantile},
    {0},
};
