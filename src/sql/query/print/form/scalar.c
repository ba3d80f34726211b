/* Numbers, strings and times. */
#include "sql/query/print/form/forms.h"

#include <string.h>

#include "sql/query/expr/type.h"
#include "sql/query/print/expr.h"
#include "sql/query/print/type.h"

/* `digit` times ten to the `exponent`, written out. */
static const char *power_of_ten(Build *build, int digit, int exponent)
{
    if (exponent >= 0)
        return build_text(build, "%d%.*d", digit, exponent, 0);
    return build_text(build, "0.%0*d", -exponent, digit);
}

/* Only a carry can be left, for which the engine has no room in its widest decimals. */
static const char *round_all_digits(const Site *site, int whole, bool to_even)
{
    Build *build = site->build;
    const char *unit = power_of_ten(build, 1, whole);
    site->texts[1] = print_value(
        build, expr_literal(build, site->at[0]->type, power_of_ten(build, 5, whole - 1)));
    return build_text(build,
                      "TRY_CAST(CASE WHEN abs($1) %s $2 THEN '0' WHEN $1 > 0 THEN '%s' "
                      "WHEN $1 < 0 THEN '-%s' END AS %s)",
                      to_even ? "<=" : "<", unit, unit, print_type(build, site->call->type));
}

/* For a decimal, they are a literal. */
static int places_of(const Site *site)
{
    int places = 0;
    expr_written_integer(site->at[1], &places);
    return CLAMP(places, -DECIMAL_MAX_PRECISION, DECIMAL_MAX_PRECISION);
}

static const char *round_decimal(const Site *site, bool to_even)
{
    Build *build = site->build;
    int places = places_of(site);
    DataType from = site->at[0]->type;
    int whole = from.precision - from.scale;
    if (-places > whole)
        return "$1 * 0";
    if (-places == whole)
        return round_all_digits(site, whole, to_even);
    /* The engine's round keeps the precision, which a carry would overflow. */
    const char *value = print_as(
        build, "$1", type_decimal(MIN(from.precision + 1, DECIMAL_MAX_PRECISION), from.scale));
    const char *sql = build_text(build, "round(%s, %d)", value, places);
    if (to_even)
        sql = build_text(build, "CASE WHEN abs($1 %% %s) = %s THEN trunc(%s, %d) ELSE %s END",
                         power_of_ten(build, 2, -places), power_of_ten(build, 5, -places - 1),
                         value, places, sql);
    /* A carry into a 39th digit passes unnoticed. */
    if (whole == DECIMAL_MAX_PRECISION)
        sql = build_text(build, "TRY_CAST(CAST(%s AS HUGEINT) AS %s)", sql,
                         print_type(build, site->call->type));
    return sql;
}

/* `udf` has a form for doubles and one for integers. */
static const char *round_binary(const Site *site, const char *udf)
{
    return build_text(site->build, "%s%s($1, $2)", udf,
                      datatype_is_integer(site->call->type) ? "_integer" : "");
}

const char *form_round(const Site *site)
{
    return site->call->type.kind == TYPE_DECIMAL ? round_decimal(site, false)
                                                 : round_binary(site, "hive_round");
}

const char *form_bround(const Site *site)
{
    return site->call->type.kind == TYPE_DECIMAL ? round_decimal(site, true)
                                                 : round_binary(site, "hive_bround");
}

const char *form_trunc(const Site *site)
{
    DataType type = site->call->type;
    if (type.kind != TYPE_DECIMAL)
        return round_binary(site, "hive_trunc");
    int places = places_of(site);
    return places < 0 && -places >= type.precision - type.scale
               ? "$1 * 0"
               : build_text(site->build, "%s($1, %d)", site->sql, places);
}

/* The engine's own greatest and least skip NULLs. */
const char *form_extreme(const Site *site)
{
    return site->call->operands.count > 2
               ? site->sql
               : build_text(site->build,
                            "CASE WHEN $1 IS NOT NULL AND $2 IS NOT NULL THEN %s($1, $2) END",
                            site->call->text);
}

const char *form_substr(const Site *site)
{
    int start = 0, length = 0;
    if (!expr_written_integer(site->at[1], &start) || !expr_written_integer(site->at[2], &length) ||
        start < 0 || length < 0)
        return site->sql;
    return build_text(site->build, "substr($1, %d, %d)", MAX(start, 1), length);
}

const char *form_replace(const Site *site)
{
    const char *sought = expr_written_literal(site->at[1]);
    return sought && *sought ? "replace($1, $2, $3)" : site->sql;
}

const char *form_floor_time(const Site *site)
{
    return build_text(site->build, "date_trunc('%s', $1)", site->call->text + strlen("floor_"));
}
