/* Casts in which the engine differs from Hive. What cannot be cast is NULL. */
#include "base/calendar.h"
#include "base/number.h"
#include "exec/worker/runtime/render.h"
#include "exec/worker/udf/types.h"

static bool boolean_text(UdfCall *call)
{
    g_string_append(call->out, UDF_ARGUMENT(call, bool, 0) ? "TRUE" : "FALSE");
    return true;
}

static bool float_text(UdfCall *call)
{
    number_append_real(call->out, UDF_ARGUMENT(call, float, 0), true);
    return true;
}

static bool double_text(UdfCall *call)
{
    number_append_real(call->out, UDF_ARGUMENT(call, double, 0), false);
    return true;
}

static bool binary_text(UdfCall *call)
{
    render_bytes(call->out, &UDF_ARGUMENT(call, duckdb_string_t, 0));
    return true;
}

static bool date_text(UdfCall *call)
{
    calendar_append_date(call->out, UDF_ARGUMENT(call, int32_t, 0));
    return true;
}

static bool timestamp_text(UdfCall *call)
{
    calendar_append_timestamp(call->out, UDF_ARGUMENT(call, int64_t, 0));
    return true;
}

static bool months_text(UdfCall *call)
{
    calendar_append_months(call->out, UDF_ARGUMENT(call, duckdb_interval, 0).months);
    return true;
}

static bool span_text(UdfCall *call)
{
    duckdb_interval span = UDF_ARGUMENT(call, duckdb_interval, 0);
    calendar_append_span(call->out, span.days, span.micros);
    return true;
}

static bool text_to_boolean(UdfCall *call)
{
    UdfText text = udf_text(call, 0);
    UDF_RESULT(call, bool) = number_parse_boolean(text.at, text.length);
    return true;
}

static bool text_to_bigint(UdfCall *call)
{
    UdfText text = udf_text(call, 0);
    return number_parse_integer(text.at, text.length, &UDF_RESULT(call, int64_t));
}

static bool text_to_float(UdfCall *call)
{
    UdfText text = udf_text(call, 0);
    double value = 0;
    bool valid = number_parse_real(text.at, text.length, true, &value);
    UDF_RESULT(call, float) = (float)value;
    return valid;
}

static bool text_to_double(UdfCall *call)
{
    UdfText text = udf_text(call, 0);
    return number_parse_real(text.at, text.length, false, &UDF_RESULT(call, double));
}

static bool text_to_date(UdfCall *call)
{
    UdfText text = udf_text(call, 0);
    return calendar_parse_date(text.at, text.length, &UDF_RESULT(call, int32_t));
}

static bool text_to_timestamp(UdfCall *call)
{
    UdfText text = udf_text(call, 0);
    return calendar_cast_timestamp(text.at, text.length, &UDF_RESULT(call, int64_t));
}

static bool text_to_months(UdfCall *call)
{
    UdfText text = udf_text(call, 0);
    UDF_RESULT(call, duckdb_interval) = (duckdb_interval){0};
    return calendar_parse_months(text.at, text.length, &UDF_RESULT(call, duckdb_interval).months);
}

static bool text_to_span(UdfCall *call)
{
    UdfText text = udf_text(call, 0);
    UDF_RESULT(call, duckdb_interval) = (duckdb_interval){0};
    return calendar_parse_span(text.at, text.length, &UDF_RESULT(call, duckdb_interval).micros);
}

static bool double_to_int(UdfCall *call)
{
    UDF_RESULT(call, int32_t) =
        (int32_t)number_truncate(UDF_ARGUMENT(call, double, 0), INT32_MIN, INT32_MAX);
    return true;
}

static bool double_to_bigint(UdfCall *call)
{
    UDF_RESULT(call, int64_t) =
        number_truncate(UDF_ARGUMENT(call, double, 0), INT64_MIN, INT64_MAX);
    return true;
}

/* The engine refuses what is too large, where Java gives infinity. */
static bool double_to_float(UdfCall *call)
{
    UDF_RESULT(call, float) = (float)UDF_ARGUMENT(call, double, 0);
    return true;
}

const Udf udf_casts[] = {
    {"hive_boolean_text", "b>s", .row = boolean_text},
    {"hive_float_text", "f>s", .row = float_text},
    {"hive_double_text", "d>s", .row = double_text},
    {"hive_binary_text", "x>s", .row = binary_text},
    {"hive_date_text", "D>s", .row = date_text},
    {"hive_timestamp_text", "T>s", .row = timestamp_text},
    {"hive_interval_year_month_text", "V>s", .row = months_text},
    {"hive_interval_day_time_text", "V>s", .row = span_text},
    {"hive_text_to_boolean", "s>b", .row = text_to_boolean},
    {"hive_text_to_bigint", "s>l", .row = text_to_bigint},
    {"hive_text_to_float", "s>f", .row = text_to_float},
    {"hive_text_to_double", "s>d", .row = text_to_double},
    {"hive_text_to_date", "s>D", .row = text_to_date},
    {"hive_text_to_timestamp", "s>T", .row = text_to_timestamp},
    {"hive_text_to_interval_year_month", "s>V", .row = text_to_months},
    {"hive_text_to_interval_day_time", "s>V", .row = text_to_span},
    {"hive_double_to_int", "d>i", .row = double_to_int},
    {"hive_double_to_bigint", "d>l", .row = double_to_bigint},
    {"hive_double_to_float", "d>f", .row = double_to_float},
    {0},
};
