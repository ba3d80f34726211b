/* Functions of dates and timestamps. */
#include "base/calendar.h"
#include "base/julian.h"
#include "exec/worker/udf/functions.h"
#include "exec/worker/udf/zones.h"
#include "sql/query/function/java/rounding.h"
#include "sql/query/function/java/time_pattern.h"

#define MAX_SECONDS ((INT64_MAX - 2 * G_TIME_SPAN_DAY) / G_USEC_PER_SEC)
#define MAX_YEAR 200000
#define SECONDS_IN_LONG_MONTH (31.0 * 24 * 60 * 60)
#define MONTHS_BETWEEN_PLACES 8
#define TIMESTAMP(index) UDF_ARGUMENT(call, int64_t, index)

typedef struct {
    GString *text;
    TimePattern *pattern;
} LastPattern;

static void free_last_pattern(void *data)
{
    LastPattern *last = data;
    g_string_free(last->text, true);
    g_clear_pointer(&last->pattern, time_pattern_free);
    g_free(last);
}

/* The second argument, compiled again only when it changes. NULL after a failure. */
static const TimePattern *pattern_of(UdfCall *call, TimeJob job)
{
    UdfText text = udf_text(call, 1);
    LastPattern *last = call->state;
    if (last && udf_text_is(text, last->text->str, last->text->len))
        return last->pattern;
    g_clear_pointer(&call->state, free_last_pattern);
    g_autoptr(GError) error = NULL;
    call->state = last = g_new(LastPattern, 1);
    call->free_state = free_last_pattern;
    *last = (LastPattern){g_string_new_len(text.at, (gssize)text.length),
                          time_pattern_new(text.at, text.length, job, &error)};
    if (error)
        udf_fail(call, "%s", error->message);
    return last->pattern;
}

static bool write_time(UdfCall *call, TimeJob job, const Zone *zone, int64_t instant)
{
    const TimePattern *pattern = pattern_of(call, job);
    g_autoptr(GError) error = NULL;
    return pattern && (time_pattern_write(pattern, zone, instant, call->out, &error) ||
                       udf_fail(call, "%s", error->message));
}

static bool format_time(UdfCall *call)
{
    return write_time(call, TIME_TO_WRITE, zones_session(),
                      zone_to_instant(zones_session(), TIMESTAMP(0)));
}

static bool format_time_simply(UdfCall *call)
{
    return write_time(call, TIME_TO_WRITE_SIMPLY, zones_session(),
                      zone_to_instant(zones_session(), TIMESTAMP(0)));
}

static bool format_in_utc(UdfCall *call)
{
    return write_time(call, TIME_TO_WRITE, zone_utc(), TIMESTAMP(0));
}

static bool format_clock(UdfCall *call)
{
    const TimePattern *pattern = pattern_of(call, TIME_TO_WRITE);
    return pattern && (time_pattern_shows_zone(pattern) ? format_time(call) : format_in_utc(call));
}

static bool instant_of_seconds(UdfCall *call, int64_t *instant)
{
    int64_t seconds = UDF_ARGUMENT(call, int64_t, 0);
    if (seconds < -MAX_SECONDS || seconds > MAX_SECONDS)
        return udf_fail(call, "A time is counted in seconds, and this number is too large");
    *instant = seconds * G_USEC_PER_SEC;
    return true;
}

static bool format_seconds(UdfCall *call)
{
    int64_t instant = 0;
    return instant_of_seconds(call, &instant) &&
           write_time(call, TIME_TO_WRITE, zones_session(), instant);
}

static bool format_seconds_simply(UdfCall *call)
{
    int64_t instant = 0;
    return instant_of_seconds(call, &instant) &&
           write_time(call, TIME_TO_WRITE_SIMPLY, zones_session(), instant);
}

static bool time_of_seconds(UdfCall *call)
{
    int64_t instant = 0;
    bool fits = instant_of_seconds(call, &instant);
    UDF_RESULT(call, int64_t) = zones_to_local(instant);
    return fits;
}

static bool give_seconds(UdfCall *call, int64_t instant)
{
    UDF_RESULT(call, int64_t) = instant / G_USEC_PER_SEC - (instant % G_USEC_PER_SEC < 0);
    return true;
}

static bool seconds_of_time(UdfCall *call)
{
    return give_seconds(call, zone_to_instant(zones_session(), TIMESTAMP(0)));
}

static bool seconds_of_text(UdfCall *call)
{
    UdfText text = udf_text(call, 0);
    int64_t local = 0;
    return calendar_parse_exact(text.at, text.length, &local) &&
           give_seconds(call, zone_to_instant(zones_session(), local));
}

static bool read_time(UdfCall *call, TimeJob job, int64_t *time, bool *is_instant)
{
    const TimePattern *pattern = pattern_of(call, job);
    UdfText text = udf_text(call, 0);
    g_autoptr(GError) error = NULL;
    return pattern && (time_pattern_read(pattern, text.at, text.length, time, is_instant, &error) ||
                       (error && udf_fail(call, "%s", error->message)));
}

static bool parse_seconds(UdfCall *call)
{
    int64_t time = 0;
    bool is_instant = false;
    return read_time(call, TIME_TO_READ, &time, &is_instant) &&
           give_seconds(call, is_instant ? time : zone_to_instant(zones_session(), time));
}

static bool parse_seconds_simply(UdfCall *call)
{
    int64_t time = 0;
    bool is_instant = false;
    return read_time(call, TIME_TO_READ_SIMPLY, &time, &is_instant) &&
           give_seconds(call, is_instant ? time : julian_old_instant(zones_session(), time));
}

static bool parse_time(UdfCall *call)
{
    int64_t time = 0;
    bool is_instant = false;
    if (!read_time(call, TIME_TO_READ_AS_IMPALA, &time, &is_instant))
        return false;
    UDF_RESULT(call, int64_t) = is_instant ? zones_to_local(time) : time;
    return true;
}

/* For hour and its kin, which also take a time with no date. */
static bool text_to_clock(UdfCall *call)
{
    UdfText text = udf_text(call, 0);
    return calendar_cast_timestamp(text.at, text.length, &UDF_RESULT(call, int64_t)) ||
           calendar_parse_clock(text.at, text.length, &UDF_RESULT(call, int64_t));
}

/* For months_between, which skips a time that lacks its seconds. */
static bool text_to_whole_time(UdfCall *call)
{
    UdfText text = udf_text(call, 0);
    int64_t *time = &UDF_RESULT(call, int64_t);
    Reader zone;
    int32_t days = 0;
    if (calendar_parse_exact(text.at, text.length, time) ||
        (calendar_parse_zoned(text.at, text.length, time, &zone) && !reader_at_end(&zone)))
        return true;
    bool valid = calendar_parse_date(text.at, text.length, &days);
    *time = days * G_TIME_SPAN_DAY;
    return valid;
}

static bool is_last_day(CalendarDay date)
{
    return date.day == calendar_month_length(date.year, date.month);
}

static bool add_months(UdfCall *call)
{
    int32_t days = calendar_date_of(TIMESTAMP(0));
    CalendarDay from = calendar_day(days);
    int64_t months =
        (from.year + (int64_t)MAX_YEAR) * 12 + from.month - 1 + UDF_ARGUMENT(call, int32_t, 1);
    if (months < 0 || months / 12 > 2L * MAX_YEAR)
        return udf_fail(call, "add_months gives a year that is out of range");
    CalendarDay to = {(int)(months / 12) - MAX_YEAR, (int)(months % 12) + 1, 0};
    int length = calendar_month_length(to.year, to.month);
    to.day = is_last_day(from) ? length : MIN(from.day, length);
    UDF_RESULT(call, int64_t) = TIMESTAMP(0) + (calendar_days(to) - days) * G_TIME_SPAN_DAY;
    return true;
}

static int64_t second_of_month(int64_t micros)
{
    int32_t days = calendar_date_of(micros);
    return (micros - (days - calendar_day(days).day) * G_TIME_SPAN_DAY) / G_USEC_PER_SEC;
}

static bool months_between(UdfCall *call)
{
    CalendarDay later = calendar_day(calendar_date_of(TIMESTAMP(0)));
    CalendarDay earlier = calendar_day(calendar_date_of(TIMESTAMP(1)));
    double months = (later.year - earlier.year) * 12 + later.month - earlier.month;
    if (later.day != earlier.day && !(is_last_day(later) && is_last_day(earlier)))
        months += (double)(second_of_month(TIMESTAMP(0)) - second_of_month(TIMESTAMP(1))) /
                  SECONDS_IN_LONG_MONTH;
    UDF_RESULT(call, double) = UDF_ARGUMENT(call, bool, 2)
                                   ? rounding_double(months, MONTHS_BETWEEN_PLACES, ROUND_HALF_UP)
                                   : months;
    return true;
}

static bool next_day(UdfCall *call)
{
    int32_t days = UDF_ARGUMENT(call, int32_t, 0);
    UdfText name = udf_text(call, 1);
    int weekday = time_weekday_named(name.at, name.length);
    UDF_RESULT(call, int32_t) = days + (weekday - time_weekday_of(days) + 13) % 7 + 1;
    return weekday >= 0;
}

const Udf udf_times[] = {
    {"hive_format_time", "Ts>s", .row = format_time},
    {"hive_format_seconds", "ls>s", .row = format_seconds},
    {"hive_format_in_utc", "Ts>s", .row = format_in_utc},
    {"hive_format_clock", "Ts>s", .row = format_clock},
    {"hive_time_of_seconds", "l>T", .row = time_of_seconds},
    {"hive_seconds_of_time", "T>l", .row = seconds_of_time},
    {"hive_seconds_of_text", "s>l", .row = seconds_of_text},
    {"hive_parse_seconds", "ss>l", .row = parse_seconds},
    {"hive_format_time_simply", "Ts>s", .row = format_time_simply},
    {"hive_format_seconds_simply", "ls>s", .row = format_seconds_simply},
    {"hive_parse_seconds_simply", "ss>l", .row = parse_seconds_simply},
    {"hive_text_to_clock", "s>T", .row = text_to_clock},
    {"hive_text_to_whole_time", "s>T", .row = text_to_whole_time},
    {"hive_parse_time", "ss>T", .row = parse_time},
    {"hive_add_months", "Ti>T", .row = add_months},
    {"hive_months_between", "TTb>d", .row = months_between},
    {"hive_next_day", "Ds>D", .row = next_day},
    {0},
};
