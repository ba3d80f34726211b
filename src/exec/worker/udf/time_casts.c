/* Casts between timestamps and numbers, and CAST with FORMAT. */
#include "base/calendar.h"
#include "base/decimal.h"
#include "base/julian.h"
#include "exec/worker/udf/functions.h"
#include "exec/worker/udf/zones.h"
#include "sql/query/function/java/time_template.h"

/* Within the engine's range. */
#define MAX_MICROS ((__int128)290000 * 365 * G_TIME_SPAN_DAY)
#define FINE_PLACES 18
#define MICRO_PLACES 6
#define TIMESTAMP UDF_ARGUMENT(call, int64_t, 0)

static bool give_seconds(UdfCall *call, int64_t micros)
{
    int64_t seconds = divide_down(micros, G_USEC_PER_SEC);
    UDF_RESULT(call, double) = (double)seconds + (double)(micros - seconds * G_USEC_PER_SEC) / 1e6;
    return true;
}

static bool to_double(UdfCall *call)
{
    return give_seconds(call, zone_to_instant(zones_session(), TIMESTAMP));
}

static bool seconds_in_utc(UdfCall *call)
{
    return give_seconds(call, TIMESTAMP);
}

static bool give_time(UdfCall *call, __int128 micros)
{
    UDF_RESULT(call, int64_t) = (int64_t)micros;
    return micros >= -MAX_MICROS && micros <= MAX_MICROS;
}

static bool of_millis(UdfCall *call)
{
    return give_time(call, (__int128)UDF_ARGUMENT(call, int64_t, 0) * G_TIME_SPAN_MILLISECOND);
}

/* Hive goes by a double's digits too, and not by its bits. */
static bool of_digits(UdfCall *call)
{
    UdfText text = udf_text(call, 0);
    __int128 units = 0, unit = decimal_power(FINE_PLACES - MICRO_PLACES);
    return decimal_parse(text.at, text.length,
                         (DataType){TYPE_DECIMAL, DECIMAL_MAX_PRECISION, FINE_PLACES, NULL},
                         &units) &&
           give_time(call, units / unit - (units % unit < 0));
}

static bool rename_time(UdfCall *call)
{
    UDF_RESULT(call, int64_t) = julian_rename_time(TIMESTAMP);
    return true;
}

/* The second and third arguments are the text and the SqlDialect of one that has been checked. */
static const TimeTemplate *template_of(UdfCall *call, bool reads)
{
    if (!call->state) {
        g_autofree char *text = g_strndup(udf_text(call, 1).at, udf_text(call, 1).length);
        call->state = time_template_new(text, UDF_ARGUMENT(call, int32_t, 2), reads, NULL);
        call->free_state = (GDestroyNotify)time_template_free;
    }
    return call->state;
}

static bool write_template(UdfCall *call)
{
    time_template_write(template_of(call, false), TIMESTAMP, call->out);
    return true;
}

static bool read_template(UdfCall *call)
{
    UdfText text = udf_text(call, 0);
    int32_t today = calendar_date_of(zone_to_local(zones_session(), g_get_real_time()));
    return time_template_read(template_of(call, true), text.at, text.length, today,
                              &UDF_RESULT(call, int64_t));
}

const Udf udf_time_casts[] = {
    {"hive_timestamp_to_double", "T>d", .row = to_double},
    {"hive_seconds_in_utc", "T>d", .row = seconds_in_utc},
    {"hive_time_of_millis", "l>T", .row = of_millis},
    {"hive_time_of_digits", "s>T", .row = of_digits},
    {"hive_julian_time", "T>T", .row = rename_time},
    {"hive_write_template", "Tsi>s", .row = write_template},
    {"hive_read_template", "ssi>T", .row = read_template},
    {0},
};
