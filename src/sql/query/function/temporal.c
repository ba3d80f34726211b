#include "sql/query/function/temporal.h"

#include <string.h>

#include "sql/query/expr/literal.h"
#include "sql/query/expr/zoned.h"
#include "sql/query/function/java/time_pattern.h"
#include "sql/query/function/use.h"

const Expr *temporal_now(const Use *use)
{
    Build *build = use->build;
    build->used_now = true;
    return use_with(
        use, use_result(use),
        EXPRS(zoned_constant(build, build->facts.now), literal_timestamp(build, build->facts.now)));
}

/* The pattern is the last argument. */
static const Expr *with_pattern(const Use *use, TimeJob job)
{
    const char *text = use_literal(use, use->count - 1);
    if (!text)
        return use_plainly(use);
    g_autoptr(TimePattern) pattern = time_pattern_new(text, strlen(text), job, use->build->error);
    return pattern ? use_plainly(use) : NULL;
}

const Expr *temporal_with_pattern(const Use *use)
{
    return with_pattern(use, use->at[0]->type.kind == TYPE_STRING ? TIME_TO_READ : TIME_TO_WRITE);
}

const Expr *temporal_to_timestamp(const Use *use)
{
    return with_pattern(use, TIME_TO_READ_AS_IMPALA);
}

const Expr *temporal_of_seconds(const Use *use)
{
    if (use->at[0]->is_constant)
        use->build->origin = use->at[0];
    return use->count > 1 ? with_pattern(use, TIME_TO_WRITE) : use_plainly(use);
}

/* This function alone still has SimpleDateFormat's patterns in Hive 4. */
const Expr *temporal_add_months(const Use *use)
{
    const char *text = use_literal(use, 2);
    if (!text)
        return use_refuse(use, ERR_UNSUPPORTED, "needs a literal pattern");
    g_autoptr(TimePattern) pattern =
        time_pattern_new(text, strlen(text), TIME_TO_WRITE, use->build->error);
    if (pattern && !time_pattern_is_simple(pattern))
        return use_refuse(use, ERR_UNSUPPORTED,
                          "is not supported with u, Q, q, e or x in its pattern, or with a "
                          "fraction other than SSS");
    return pattern ? use_plainly(use) : NULL;
}

const Expr *temporal_months_between(const Use *use)
{
    const Expr *times[2];
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
        const Expr *given = use->call->arguments.at[i];
        times[i] = datatype_is_text(given->type)
                       ? use_helper(use->build, HELPER_WHOLE_TIME, use->at[i]->type, EXPRS(given))
                       : use->at[i];
    }
    return use_with(use, use_result(use), EXPRS(times[0], times[1], use->at[2]));
}

/* In lower case, and without the plural's s. */
static const char *unit_of(const Use *use)
{
    const char *literal = use_literal(use, 0);
    if (!literal) {
        use_refuse(use, ERR_UNSUPPORTED, "needs a literal unit");
        return NULL;
    }
    char *unit = build_keep(use->build, g_ascii_strdown(literal, -1));
    if (g_str_has_suffix(unit, "s"))
        unit[strlen(unit) - 1] = '\0';
    return unit;
}

const Expr *temporal_date_part(const Use *use)
{
    static const char *const fields[][2] = {
        {"year", "year"},       {"quarter", "quarter"}, {"month", "month"},
        {"week", "weekofyear"}, {"day", "day"},         {"dayofweek", "dayofweek"},
        {"dow", "dayofweek"},   {"doy", "dayofyear"},   {"hour", "hour"},
        {"minute", "minute"},   {"second", "second"},   {"epoch", "unix_timestamp"},
    };
    const char *unit = unit_of(use);
    for (size_t i = 0; unit && i < G_N_ELEMENTS(fields); i++)
        if (strcmp(unit, fields[i][0]) == 0)
            return function_call(use->build,
                                 &(Call){.name = fields[i][1], .arguments = EXPRS(use->at[1])});
    return unit ? use_refuse(use, ERR_UNSUPPORTED, "is not supported with the unit %s", unit)
                : NULL;
}

const Expr *temporal_date_trunc(const Use *use)
{
    static const char *const units[] = {"year",        "quarter",     "month",  "week",
                                        "day",         "hour",        "minute", "second",
                                        "millisecond", "microsecond", NULL};
    const char *unit = unit_of(use);
    if (unit && !g_strv_contains(units, unit))
        return use_refuse(use, ERR_UNSUPPORTED, "is not supported with the unit %s", unit);
    return unit ? use_plainly(use) : NULL;
}

/* Hive gives NULL for a unit that it lacks, and Impala knows more, so neither answer is safe. */
const Expr *temporal_trunc(const Use *use)
{
    static const char *const units[] = {"MONTH", "MON",  "MM", "QUARTER", "Q",
                                        "YEAR",  "YYYY", "YY", NULL};
    const char *unit = use_literal(use, 1);
    if (unit && !g_strv_contains(units, unit))
        return use_refuse(use, ERR_UNSUPPORTED,
                          "is not supported with the unit '%s': use 'YEAR', 'QUARTER' or 'MONTH', "
                          "or date_trunc",
                          unit);
    return use_plainly(use);
}
