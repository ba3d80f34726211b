#include "exec/worker/scan/parquet/moments.h"

#include <string.h>

#include "base/julian.h"
#include "exec/worker/udf/zones.h"
#include "sql/query/print/cast.h"

const char *moments_decode(Build *build, const ParquetField *leaf, const Writer *writer,
                           const char *source)
{
    if (leaf->element.annotation == ANNOTATION_TIMESTAMP_NANOS)
        return build_text(build, "parquet_nanos(%s)", source);
    if (!leaf->may_be_absurd)
        return source;
    return build_text(build, "parquet_%sint96(%s)",
                      writer->kind == WRITER_IMPALA  ? "impalas_"
                      : writer->kind == WRITER_SPARK ? "sparks_"
                                                     : "",
                      source);
}

static const char *local_in(Build *build, const Zone *zone, const char *instant)
{
    return zone == zone_utc() ? instant : build_keep(build, print_local_time(zone, instant));
}

static const char *by_old_zones(Build *build, const Zone *written, const Zone *shown,
                                const char *instant)
{
    const char *old =
        build_text(build, "parquet_julian_time(%s, %d)", instant, julian_old_offset(written));
    if (written == zone_utc())
        return local_in(build, shown, old);
    if (written != shown)
        old = local_in(build, shown, build_keep(build, print_instant(written, old)));
    return build_text(build, "CASE WHEN %s < TIMESTAMP '1900-01-01' THEN %s ELSE %s END", instant,
                      old, local_in(build, shown, instant));
}

bool moments_may_be_julian(const ParquetField *leaf, const Writer *writer)
{
    if (leaf->stored.type.kind == TYPE_DATE)
        return leaf->may_be_old && writer->julian_dates;
    return leaf->may_be_old &&
           (leaf->element.physical == PHYSICAL_INT96 ? writer->julian_int96 : writer->julian_int64);
}

const char *moments_as_written(Build *build, const ParquetField *leaf, const Writer *writer,
                               const char *stored)
{
    bool is_julian = moments_may_be_julian(leaf, writer);
    if (leaf->stored.type.kind == TYPE_DATE)
        return is_julian ? build_text(build, "parquet_julian_date(%s)", stored) : stored;
    bool is_int96 = leaf->element.physical == PHYSICAL_INT96;
    /* Hive's zone undoes its way of storing local times. Spark's only serves its calendar. */
    bool is_local = is_int96 && *writer->zone && writer->kind != WRITER_SPARK;
    if (!is_local && !(is_int96 ? writer->int96_is_instant : leaf->element.is_instant))
        return stored;
    const Zone *written = *writer->zone && (is_local || is_julian)
                              ? zone_find_as_java(writer->zone, strlen(writer->zone))
                              : zones_session();
    if (!written)
        return NULL;
    const Zone *shown = is_local ? written : zones_session();
    return is_julian
               ? by_old_zones(build, writer->has_old_zones ? written : zone_utc(), shown, stored)
               : local_in(build, shown, stored);
}
