#include "exec/worker/scan/avro/clock.h"

#include <string.h>

#include "base/julian.h"
#include "exec/worker/udf/zones.h"

#define SPARK "org.apache.spark."

static bool says(GHashTable *properties, const char *name, const char *value)
{
    return g_strcmp0(g_hash_table_lookup(properties, name), value) == 0;
}

Clock clock_of_writer(GHashTable *properties, bool is_iceberg)
{
    if (is_iceberg)
        return (Clock){.keeps_instants = true};
    const char *spark = g_hash_table_lookup(properties, SPARK "version");
    bool is_old_spark = (spark && g_str_has_prefix(spark, "2.")) ||
                        g_hash_table_contains(properties, SPARK "legacyDateTime");
    const char *hives_zone = g_hash_table_lookup(properties, "writer.time.zone");
    const char *name = hives_zone ? hives_zone : g_hash_table_lookup(properties, SPARK "timeZone");
    Clock clock = {.is_julian = is_old_spark || says(properties, "writer.proleptic", "false") ||
                                (hives_zone && !says(properties, "writer.proleptic", "true")),
                   .has_old_zones =
                       is_old_spark || says(properties, "writer.zone.conversion.legacy", "true"),
                   .stores_local = hives_zone != NULL,
                   .zone = name ? zone_find_as_java(name, strlen(name)) : zones_session()};
    clock.unknown_zone = clock.zone ? NULL : name;
    return clock;
}

int64_t clock_date(const Clock *clock, int64_t days)
{
    return clock->is_julian ? julian_rename_day(days) : days;
}

int64_t clock_local_time(const Clock *clock, int64_t instant)
{
    if (clock->keeps_instants)
        return instant;
    if (instant >= FIRST_ZONED_INSTANT || (!clock->is_julian && !clock->has_old_zones))
        return clock->stores_local ? zone_to_local(clock->zone, instant) : zones_to_local(instant);
    int64_t local = (clock->has_old_zones ? julian_old_local : zone_to_local)(clock->zone, instant);
    local = clock->is_julian ? julian_rename_time(local) : local;
    return clock->stores_local ? local : zones_to_local(zone_to_instant(clock->zone, local));
}
