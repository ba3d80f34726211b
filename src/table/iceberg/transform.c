#include "table/iceberg/transform.h"

#include <string.h>

#include "base/calendar.h"
#include "base/error.h"
#include "base/murmur.h"

#define EPOCH_YEAR 1970

static const char *const names[] = {
    [TRANSFORM_IDENTITY] = "identity", [TRANSFORM_BUCKET] = "bucket",
    [TRANSFORM_TRUNCATE] = "truncate", [TRANSFORM_YEAR] = "year",
    [TRANSFORM_MONTH] = "month",       [TRANSFORM_DAY] = "day",
    [TRANSFORM_HOUR] = "hour",         [TRANSFORM_VOID] = "void",
};

static bool takes_parameter(TransformKind kind)
{
    return kind == TRANSFORM_BUCKET || kind == TRANSFORM_TRUNCATE;
}

static bool is_temporal(TransformKind kind)
{
    return kind >= TRANSFORM_YEAR && kind <= TRANSFORM_HOUR;
}

static bool is_named(TransformKind kind, const char *name)
{
    size_t length = strlen(names[kind]);
    return g_ascii_strncasecmp(name, names[kind], length) == 0 &&
           (!name[length] || (is_temporal(kind) && g_ascii_strcasecmp(name + length, "s") == 0));
}

bool iceberg_transform_named(const char *name, const int64_t *parameter,
                             IcebergTransform *transform, GError **error)
{
    for (TransformKind kind = 0; kind < G_N_ELEMENTS(names); kind++) {
        if (!is_named(kind, name))
            continue;
        if (!takes_parameter(kind) && parameter)
            return error_set(error, ERR_INVALID, "The transform %s takes only a column",
                             names[kind]);
        if (takes_parameter(kind) && (!parameter || *parameter < 1 || *parameter > INT32_MAX))
            return error_set(error, ERR_INVALID,
                             "The transform %s takes a number from 1 to %d and a column",
                             names[kind], INT32_MAX);
        *transform = (IcebergTransform){kind, parameter ? (int)*parameter : 0};
        return true;
    }
    error_set(error, ERR_UNSUPPORTED, "The partition transform %s is not supported", name);
    return error_hint(error, "There are bucket, truncate, year, month, day, hour and void.");
}

bool iceberg_transform_parse(const char *text, IcebergTransform *transform, GError **error)
{
    g_auto(GStrv) parts = g_strsplit_set(text, "[]", 3);
    int64_t parameter;
    if (g_strv_length(parts) == 3 && !*parts[2] &&
        g_ascii_string_to_signed(parts[1], 10, INT64_MIN, INT64_MAX, &parameter, NULL))
        return iceberg_transform_named(parts[0], &parameter, transform, error);
    return iceberg_transform_named(text, NULL, transform, error);
}

char *iceberg_transform_format(IcebergTransform transform)
{
    if (takes_parameter(transform.kind))
        return g_strdup_printf("%s[%d]", names[transform.kind], transform.parameter);
    return g_strdup(names[transform.kind]);
}

const char *iceberg_transform_name(IcebergTransform transform)
{
    return names[transform.kind];
}

bool iceberg_transform_accepts(IcebergTransform transform, IcebergType source)
{
    IcebergKind kind = source.kind;
    if (iceberg_type_is_nested(source))
        return false;
    if (is_temporal(transform.kind))
        return kind == ICEBERG_TIMESTAMP || kind == ICEBERG_TIMESTAMPTZ ||
               (kind == ICEBERG_DATE && transform.kind != TRANSFORM_HOUR);
    if (transform.kind == TRANSFORM_BUCKET)
        return kind != ICEBERG_BOOLEAN && !iceberg_type_is_real(source);
    if (transform.kind == TRANSFORM_TRUNCATE)
        return kind == ICEBERG_INT || kind == ICEBERG_LONG || kind == ICEBERG_DECIMAL ||
               kind == ICEBERG_STRING || kind == ICEBERG_BINARY;
    return true;
}

IcebergType iceberg_transform_result(IcebergTransform transform, IcebergType source)
{
    if (transform.kind == TRANSFORM_DAY)
        return (IcebergType){.kind = ICEBERG_DATE};
    if (transform.kind == TRANSFORM_BUCKET || is_temporal(transform.kind))
        return (IcebergType){.kind = ICEBERG_INT};
    return source;
}

bool iceberg_transform_keeps_order(IcebergTransform transform)
{
    return transform.kind != TRANSFORM_BUCKET && transform.kind != TRANSFORM_VOID;
}

int32_t iceberg_hash(IcebergType type, IcebergValue value)
{
    /* Narrow integers hash as longs, so that widening a column moves no row. */
    if (type.kind == ICEBERG_INT || type.kind == ICEBERG_DATE)
        type.kind = ICEBERG_LONG;
    IcebergBuffer buffer;
    Bytes bytes = iceberg_value_encode(type, value, &buffer);
    return (int32_t)murmur_hash(bytes.data, bytes.length);
}

static int64_t divide_down(int64_t number, int64_t divisor)
{
    return number / divisor - (number % divisor < 0);
}

static IcebergValue truncate_value(IcebergType type, IcebergValue value, int width)
{
    if (iceberg_type_has_bytes(type))
        return (IcebergValue){.bytes = iceberg_bytes_prefix(type, value.bytes, (size_t)width)};
    __int128 rest = value.integer % width;
    __int128 cut = value.integer - (rest < 0 ? rest + width : rest);
    if (type.kind != ICEBERG_DECIMAL)
        cut = type.kind == ICEBERG_INT ? (int32_t)cut : (int64_t)cut;
    return (IcebergValue){.integer = cut};
}

static int32_t count_periods(TransformKind kind, IcebergType type, int64_t time)
{
    if (kind == TRANSFORM_HOUR)
        return (int32_t)divide_down(time, G_TIME_SPAN_HOUR);
    int32_t days = type.kind == ICEBERG_DATE ? (int32_t)time : calendar_date_of(time);
    if (kind == TRANSFORM_DAY)
        return days;
    CalendarDay day = calendar_day(days);
    int years = day.year - EPOCH_YEAR;
    return kind == TRANSFORM_YEAR ? years : years * 12 + day.month - 1;
}

bool iceberg_transform_apply(IcebergTransform transform, IcebergType source, IcebergValue value,
                             IcebergValue *result)
{
    *result = (IcebergValue){0};
    if (transform.kind == TRANSFORM_IDENTITY)
        *result = value;
    else if (transform.kind == TRANSFORM_BUCKET)
        result->integer = (iceberg_hash(source, value) & INT32_MAX) % transform.parameter;
    else if (transform.kind == TRANSFORM_TRUNCATE)
        *result = truncate_value(source, value, transform.parameter);
    else if (is_temporal(transform.kind))
        result->integer = count_periods(transform.kind, source, (int64_t)value.integer);
    return transform.kind != TRANSFORM_VOID;
}

char *iceberg_transform_describe(IcebergTransform transform, IcebergType source,
                                 IcebergValue result)
{
    int64_t periods = (int64_t)result.integer;
    if (transform.kind == TRANSFORM_YEAR)
        return g_strdup_printf("%04" G_GINT64_FORMAT, EPOCH_YEAR + periods);
    if (transform.kind == TRANSFORM_MONTH) {
        int64_t years = divide_down(periods, 12);
        return g_strdup_printf("%04d-%02d", (int)(EPOCH_YEAR + years),
                               (int)(periods - years * 12 + 1));
    }
    if (transform.kind != TRANSFORM_HOUR)
        return iceberg_value_format(iceberg_transform_result(transform, source), result);
    int64_t days = divide_down(periods, 24);
    GString *out = g_string_new(NULL);
    calendar_append_date(out, (int32_t)days);
    g_string_append_printf(out, "-%02d", (int)(periods - days * 24));
    return g_string_free(out, FALSE);
}
