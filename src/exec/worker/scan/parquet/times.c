#include "exec/worker/scan/parquet/times.h"

#include "base/julian.h"
#include "exec/worker/scan/parquet/int96.h"

/* The engine has taken the three words for months, days and milliseconds. */
static Int96 int96_argument(const UdfCall *call)
{
    duckdb_interval words = UDF_ARGUMENT(call, duckdb_interval, 0);
    return (Int96){(int64_t)((uint64_t)(uint32_t)words.days << 32 | (uint32_t)words.months),
                   (int32_t)(words.micros / G_TIME_SPAN_MILLISECOND)};
}

/* False if the result has wrapped around. */
static bool give_int96(UdfCall *call, Int96 time)
{
    __int128 micros = ((__int128)time.julian_day - JULIAN_DAY_OF_1970) * G_TIME_SPAN_DAY +
                      divide_down(time.nanos, NANOS_PER_MICRO);
    UDF_RESULT(call, int64_t) = (int64_t)micros;
    return micros == (int64_t)micros;
}

/* The day 0 is a time with no date. */
static bool from_int96(UdfCall *call)
{
    Int96 time = int96_argument(call);
    return time.julian_day &&
           (give_int96(call, time) ||
            udf_fail(call, "A Parquet file has an INT96 that is beyond the range of a TIMESTAMP"));
}

static bool from_impalas_int96(UdfCall *call)
{
    Int96 time = int96_argument(call);
    return int96_suits_impala(time) && give_int96(call, time);
}

/* Spark's arithmetic wraps around as it writes the last years, and back as it reads them. */
static bool from_sparks_int96(UdfCall *call)
{
    give_int96(call, int96_argument(call));
    return true;
}

static bool from_nanos(UdfCall *call)
{
    UDF_RESULT(call, int64_t) = divide_down(UDF_ARGUMENT(call, int64_t, 0), NANOS_PER_MICRO);
    return true;
}

static bool from_julian_date(UdfCall *call)
{
    UDF_RESULT(call, int32_t) = (int32_t)julian_rename_day(UDF_ARGUMENT(call, int32_t, 0));
    return true;
}

/* The second argument is an offset from UTC in seconds, to add first. */
static bool from_julian_time(UdfCall *call)
{
    int64_t micros = 0;
    if (__builtin_add_overflow(UDF_ARGUMENT(call, int64_t, 0),
                               UDF_ARGUMENT(call, int32_t, 1) * G_TIME_SPAN_SECOND, &micros))
        return udf_fail(call, "A Parquet file has a time that is beyond the range of a TIMESTAMP");
    UDF_RESULT(call, int64_t) = julian_rename_time(micros);
    return true;
}

const Udf parquet_time_udfs[] = {
    {"parquet_int96", "V>T", .row = from_int96},
    {"parquet_impalas_int96", "V>T", .row = from_impalas_int96},
    {"parquet_sparks_int96", "V>T", .row = from_sparks_int96},
    {"parquet_nanos", "l>T", .row = from_nanos},
    {"parquet_julian_date", "D>D", .row = from_julian_date},
    {"parquet_julian_time", "Ti>T", .row = from_julian_time},
    {0},
};
