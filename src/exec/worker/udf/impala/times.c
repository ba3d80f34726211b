/* Impala's dates and timestamps. A result outside its years is NULL. */
#include "sql/query/impala/times.h"

#include <math.h>

#include "base/decimal.h"
#include "base/zone.h"
#include "exec/worker/udf/impala/functions.h"
#include "sql/query/function/java/time_pattern.h"
#include "sql/query/impala/time_pattern.h"
#include "sql/query/impala/units.h"

#define BIGINT(index) UDF_ARGUMENT(call, int64_t, index)
#define TIMESTAMP(index) UDF_ARGUMENT(call, int64_t, index)
#define MAX_SECONDS 1e12
#define MAX_YEAR 9999
#define DAYS_IN_LONG_MONTH 31.0
#define SHOWN_BYTES 100

static Reader reader_of(const UdfCall *call, idx_t index)
{
    UdfText text = udf_text(call, index);
    return (Reader){text.at, text.at + text.length};
}

static bool refuse_text(UdfCall *call, const char *fault, UdfText text)
{
    return udf_fail(call, "%s: '%.*s'", fault, (int)MIN(text.length, SHOWN_BYTES), text.at);
}

static bool give_timestamp(UdfCall *call, int64_t micros)
{
    UDF_RESULT(call, int64_t) = micros;
    return impala_has_timestamp(micros);
}

/* The second argument, or NULL after a failure. */
static const Zone *zone_of(UdfCall *call)
{
    UdfText name = udf_text(call, 1);
    const Zone *zone = call->state;
    if (!zone || !udf_text_is(name, zone_name(zone), strlen(zone_name(zone))))
        call->state = (void *)(zone = zone_find_as_java(name.at, name.length));
    if (!zone)
        refuse_text(call, "Unknown time zone", name);
    return zone;
}

static bool give_local(UdfCall *call, int64_t instant)
{
    const Zone *zone = zone_of(call);
    return zone && give_timestamp(call, zone_to_local(zone, instant));
}

static bool timestamp(UdfCall *call)
{
    return give_timestamp(call, TIMESTAMP(0));
}

static bool date(UdfCall *call)
{
    return impala_has_date(UDF_RESULT(call, int32_t) = UDF_ARGUMENT(call, int32_t, 0));
}

static bool timestamp_text(UdfCall *call)
{
    impala_append_timestamp(call->out, TIMESTAMP(0));
    return true;
}

static bool text_to_timestamp(UdfCall *call)
{
    UdfText text = udf_text(call, 0);
    return impala_parse_timestamp(text.at, text.length, &UDF_RESULT(call, int64_t));
}

static bool text_to_clock(UdfCall *call)
{
    UdfText text = udf_text(call, 0);
    return impala_parse_clock(text.at, text.length, &UDF_RESULT(call, int64_t));
}

static bool text_to_date(UdfCall *call)
{
    UdfText text = udf_text(call, 0);
    return impala_parse_date(text.at, text.length, &UDF_RESULT(call, int32_t)) ||
           refuse_text(call, "String to Date parse failed", text);
}

static bool time_of_seconds(UdfCall *call)
{
    double seconds = UDF_ARGUMENT(call, double, 0), whole = floor(seconds);
    return fabs(seconds) < MAX_SECONDS &&
           give_local(call,
                      (int64_t)whole * G_USEC_PER_SEC + llround((seconds - whole) * 1e9) / 1000);
}

static bool time_of_decimal(UdfCall *call)
{
    UdfText text = udf_text(call, 0);
    __int128 nanos = 0;
    return decimal_parse(text.at, text.length, (DataType){TYPE_DECIMAL, 21, 9, NULL}, &nanos) &&
           give_local(call, (int64_t)(nanos / 1000 - (nanos % 1000 < 0)));
}

static bool seconds(UdfCall *call)
{
    const Zone *zone = zone_of(call);
    int64_t instant = zone ? zone_to_instant(zone, TIMESTAMP(0)) : 0;
    UDF_RESULT(call, int64_t) = instant / G_USEC_PER_SEC - (instant % G_USEC_PER_SEC < 0);
    return zone != NULL;
}

static bool format_time(UdfCall *call)
{
    if (!impala_pattern_is_valid(reader_of(call, 1), false))
        return false;
    impala_pattern_write(reader_of(call, 1), TIMESTAMP(0), call->out);
    return true;
}

static bool parse_time(UdfCall *call)
{
    return impala_pattern_is_valid(reader_of(call, 1), true) &&
           impala_pattern_read(reader_of(call, 1), reader_of(call, 0), &UDF_RESULT(call, int64_t));
}

static void by_unit(UdfCall *call)
{
    const TimeUnit *unit = NULL;
    for (UdfText last = {0}; call->row < call->rows; call->row++) {
        if (udf_row_is_null(call->result.validity, call->row))
            continue;
        UdfText name = udf_text(call, 1);
        if (!unit || !udf_text_is(name, last.at, last.length))
            unit = impala_unit(UDF_ARGUMENT(call, int32_t, 2), name.at, name.length,
                               UDF_ARGUMENT(call, bool, 3));
        if (!unit) {
            refuse_text(call, "Invalid unit of time", name);
            return;
        }
        last = name;
        UDF_RESULT(call, int64_t) = unit->apply(TIMESTAMP(0), unit->size);
    }
}

/* These two move dates as well, so they keep to the years of those. */
static bool add_micros(UdfCall *call)
{
    __int128 micros = TIMESTAMP(0) + (__int128)BIGINT(1) * BIGINT(2);
    UDF_RESULT(call, int64_t) = (int64_t)micros;
    return micros == (int64_t)micros && impala_has_date(calendar_date_of((int64_t)micros));
}

static bool is_last(CalendarDay day)
{
    return day.day == calendar_month_length(day.year, day.month);
}

static bool add_months(UdfCall *call)
{
    int32_t days = calendar_date_of(TIMESTAMP(0));
    CalendarDay from = calendar_day(days);
    __int128 months = from.year * 12 + from.month - 1 + (__int128)BIGINT(1) * BIGINT(2);
    if (months < 0 || months / 12 > MAX_YEAR)
        return false;
    CalendarDay to = {(int)(months / 12), (int)(months % 12) + 1, 0};
    int length = calendar_month_length(to.year, to.month);
    to.day = UDF_ARGUMENT(call, bool, 3) && is_last(from) ? length : MIN(from.day, length);
    return impala_join_time(to, TIMESTAMP(0) - days * G_TIME_SPAN_DAY, &UDF_RESULT(call, int64_t));
}

static bool months_between(UdfCall *call)
{
    CalendarDay a = calendar_day(UDF_ARGUMENT(call, int32_t, 0));
    CalendarDay b = calendar_day(UDF_ARGUMENT(call, int32_t, 1));
    int days = is_last(a) && is_last(b) ? 0 : a.day - b.day;
    UDF_RESULT(call, double) =
        (a.year - b.year) * 12 + a.month - b.month + days / DAYS_IN_LONG_MONTH;
    return true;
}

static bool next_day(UdfCall *call)
{
    UdfText name = udf_text(call, 1);
    int weekday = name.length > 2 ? time_weekday_named(name.at, name.length) : -1;
    int days = (weekday - time_weekday_of(calendar_date_of(TIMESTAMP(0))) + 13) % 7 + 1;
    UDF_RESULT(call, int64_t) = TIMESTAMP(0) + days * G_TIME_SPAN_DAY;
    return weekday >= 0 || refuse_text(call, "Invalid day", name);
}

static bool to_local(UdfCall *call)
{
    return give_local(call, TIMESTAMP(0));
}

static bool to_utc(UdfCall *call)
{
    const Zone *zone = zone_of(call);
    int64_t instant = zone ? zone_to_instant(zone, TIMESTAMP(0)) : 0;
    return zone && zone_to_local(zone, instant) == TIMESTAMP(0) &&
           zone_to_last_instant(zone, TIMESTAMP(0)) == instant && give_timestamp(call, instant);
}

const Udf udf_impala_times[] = {
    {"impala_timestamp", "T>T", .row = timestamp},
    {"impala_date", "D>D", .row = date},
    {"impala_timestamp_text", "T>s", .row = timestamp_text},
    {"impala_text_to_timestamp", "s>T", .row = text_to_timestamp},
    {"impala_text_to_clock", "s>T", .row = text_to_clock},
    {"impala_text_to_date", "s>D", .row = text_to_date},
    {"impala_time_of_seconds", "ds>T", .row = time_of_seconds},
    {"impala_time_of_decimal", "ss>T", .row = time_of_decimal},
    {"impala_seconds", "Ts>l", .row = seconds},
    {"impala_format_time", "Ts>s", .row = format_time},
    {"impala_parse_time", "ss>T", .row = parse_time},
    {"impala_by_unit", "Tsib>l", .chunk = by_unit},
    {"impala_add_micros", "Tll>T", .row = add_micros},
    {"impala_add_months", "Tllb>T", .row = add_months},
    {"impala_months_between", "DD>d", .row = months_between},
    {"impala_next_day", "Ts>T", .row = next_day},
    {"impala_to_local", "Ts>T", .row = to_local},
    {"impala_to_utc", "Ts>T", .row = to_utc},
    {0},
};
