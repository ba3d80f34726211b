#include "sql/query/expr/zoned.h"

#include "sql/query/expr/literal.h"

/* A literal cannot tell which of two instants it is, so the executor converts a second one. */
const Expr *zoned_constant(Build *build, int64_t instant)
{
    const Zone *zone = build->facts.zone;
    int64_t local = zone_to_local(zone, instant);
    build->origin = expr_digits(build, instant / G_USEC_PER_SEC);
    if (zone_to_instant(zone, local) == instant)
        return literal_timestamp(build, local);
    return expr_new(build, EXPR_LOCAL_TIME, SIMPLE_TYPE(TYPE_TIMESTAMP),
                    EXPRS(literal_timestamp(build, instant)));
}

const Expr *zoned_moment_text(Build *build, const Expr *value)
{
    const Expr *text = expr_cast(build, value, SIMPLE_TYPE(TYPE_STRING));
    if (!text || !build->origin)
        return text;
    return expr_new(build, EXPR_TIME_NEAR, text->type, EXPRS(text, build->origin));
}
