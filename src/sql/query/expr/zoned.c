#include "sql/query/expr/zoned.h"

#include "sql/query/expr/literal.h"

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

/* A literal cannot tell which of two instants it is, so the executor converts a second one. */
const Expr *zoned_constant(Build *build, int64_t instant)
{
    const Zone *zone = build->facts.zone;
    int64_t local = zone_to_local(zone, instant);
    build->origin = build_text(build, "%" G_GINT64_FORMAT, instant / G_USEC_PER_SEC);
    if (zone_to_instant(zone, local) == instant)
        return literal_timestamp(build, local);
    char *sql = zoned_local_sql(zone, literal_timestamp(build, instant)->sql);
    return expr_new(build, SIMPLE_TYPE(TYPE_TIMESTAMP), build_keep(build, sql), NO_EXPRS);
}

const Expr *zoned_moment_text(Build *build, const Expr *value)
{
    const Expr *text = expr_cast(build, value, SIMPLE_TYPE(TYPE_STRING));
    if (!text || !build->origin)
        return text;
    return expr_new(
        build, text->type,
        build_text(build, "hive_time_near(%s, coalesce(%s, 0))", text->sql, build->origin),
        EXPRS(text));
}
