#include "sql/query/expr/zoned.h"

static char *converted(const char *function, const Zone *zone, const char *sql)
{
    return zone == zone_utc() ? g_strdup(sql)
                              : g_strdup_printf("%s(%s, '%s')", function, sql, zone_name(zone));
}

char *zoned_local_sql(const Zone *zone, const char *sql)
{
    return converted("hive_to_local", zone, sql);
}

char *zoned_instant_sql(const Zone *zone, const char *sql)
{
    return converted("hive_to_instant", zone, sql);
}
