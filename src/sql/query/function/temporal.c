#include "sql/query/function/temporal.h"

#include <string.h>

#include "base/error.h"
#include "sql/query/expr/literal.h"
#include "sql/query/expr/zoned.h"
#include "sql/query/function/java/time_pattern.h"
#include "sql/query/function/java/time_template.h"
#include "sql/query/function/use.h"

#define IMPALA_UNITS                                                                               \
    "^(S?YYYY|S?YEAR|Y{1,3}|Q|QUARTER|MONTH|MON|MM|RM|WW?|D{1,3}|J|DA?Y|HH(12|24)?|MI)$"

const Expr *temporal_now(const Use *use)
{
    Build *build = use->build;
    build->used_now = true;
    return use_with(
        use, use_result(use),
        EXPRS(zoned_constant(build, build->facts.now), literal_timestamp(build, build->facts.now)));
}

static bool check_clear(const Use *use, const TimePattern *pattern, TimeJob job)
{
    Manner manner = use->build->facts.manner;
    bool is_settled = job == TIME_TO_READ_SIMPLY || job == TIME_TO_WRITE_SIMPLY ||
                      (manner.dialect == DIALECT_HIVE && manner.stated_patterns);
    if (is_settled || !time_pattern_has_lone_u(pattern))
        return true;
    error_set(use->build->error, ERR_INVALID,
              "a lone u in a pattern is the weekday in Hive 3, and the year in Hive 4");
    return error_hint(use->build->error, "SET " FORMATTER_SETTING "=SIMPLE for the weekday. For "
                                         "the year, write yyyy or set it to DATETIME.");
}

/* The pattern is the last argument. */
static bool check_pattern(const Use *use, TimeJob job)
{
    const char *text = use_literal(use, use->count - 1);
    g_autoptr(TimePattern) pattern =
        text ? time_pattern_new(text, strlen(text), job, use->build->error) : NULL;
    return !text || (pattern && check_clear(use, pattern, job));
}

static const Expr *with_pattern(const Use *use, TimeJob job)
{
    return check_pattern(use, job) ? use_plainly(use) : NULL;
}

static bool is_simple(const Use *use)
{
    Manner manner = use->build->facts.manner;
    return manner.simple_patterns && manner.dialect == DIALECT_HIVE;
}

/* As Hive 3 does, where the usual pattern is lenient like any other. */
static const Expr *with_simple_pattern(const Use *use, Helper helper)
{
    bool has_pattern = use->call->arguments.count > 1;
    if (has_pattern && !check_pattern(use, helper == HELPER_SIMPLE_READ ? TIME_TO_READ_SIMPLY
                                                                        : TIME_TO_WRITE_SIMPLY))
        return NULL;
    return use_helper(
        use->build, helper, use_result(use),
        EXPRS(use->at[0], has_pattern ? use->at[1] : use_string(use, "yyyy-MM-dd HH:mm:ss")));
}

const Expr *temporal_with_pattern(const Use *use)
{
    return with_pattern(use, TIME_TO_WRITE);
}

const Expr *temporal_date_format(const Use *use)
{
    return is_simple(use) ? with_simple_pattern(use, HELPER_SIMPLE_TIME)
                          : with_pattern(use, TIME_TO_WRITE);
}

const Expr *temporal_unix_timestamp(const Use *use)
{
    if (is_simple(use))
        return with_simple_pattern(use, HELPER_SIMPLE_READ);
    return use->count > 1 ? with_pattern(use, TIME_TO_READ) : use_plainly(use);
}

const Expr *temporal_to_timestamp(const Use *use)
{
    return with_pattern(use, TIME_TO_READ_AS_IMPALA);
}

/* Superset finds weeks by from_unixtime(unix_timestamp(t), 'u'), where nobody means the year. */
static bool asks_weekday(const Use *use)
{
    const Expr *seconds = use->call->arguments.at[0];
    return !use->build->facts.manner.stated_patterns && g_strcmp0(use_literal(use, 1), "u") == 0 &&
           seconds->kind == EXPR_CALL && g_str_equal(seconds->text, "unix_timestamp");
}

const Expr *temporal_of_seconds(const Use *use)
{
    if (use->at[0]->is_constant)
        use->build->origin = use->at[0];
    if (use->count > 1 && (is_simple(use) || asks_weekday(use)))
        return with_simple_pattern(use, HELPER_SIMPLE_SECONDS);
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

/* Hive gives NULL for a unit that it lacks, which is not safe for one that Impala knows. */
const Expr *temporal_trunc(const Use *use)
{
    static const char *const units[] = {"MONTH", "MON",  "MM", "QUARTER", "Q",
                                        "YEAR",  "YYYY", "YY", NULL};
    const char *unit = use_literal(use, 1);
    if (unit && !g_strv_contains(units, unit) &&
        g_regex_match_simple(IMPALA_UNITS, unit, G_REGEX_CASELESS, 0))
        return use_refuse(use, ERR_UNSUPPORTED,
                          "is not supported with the unit '%s': use 'YEAR', 'QUARTER' or 'MONTH', "
                          "or date_trunc",
                          unit);
    return use_plainly(use);
}

/* No setting has a say in how these read a number. */
const Expr *temporal_in_zone(const Use *use)
{
    const Expr *time = use->at[0];
    DataType type = use_result(use);
    return use_with(use, type,
                    EXPRS(datatype_is_number(time->type)
                              ? expr_new(use->build, EXPR_CAST, type, EXPRS(time))
                              : expr_cast(use->build, time, type),
                          use->at[1]));
}

const Expr *temporal_interval(const Use *use)
{
    DataType type;
    datatype_parse_result(use->call->name, &type, NULL);
    return expr_cast(use->build, use->at[0], type);
}

const Expr *temporal_cast_format(Build *build, const Expr *value, DataType type, const char *format)
{
    bool reads = datatype_is_time(type);
    DataType from = value->type, time = reads ? type : from;
    if (!datatype_is_text(reads ? from : type) || !datatype_is_time(time)) {
        if (from.kind == TYPE_VOID)
            return expr_cast(build, value, type);
        error_set(build->error, ERR_INVALID, "FORMAT is only for a cast between text and a time");
        return NULL;
    }
    SqlDialect dialect = build->facts.manner.dialect;
    g_autoptr(TimeTemplate) template = time_template_new(format, dialect, reads, build->error);
    if (!template)
        return NULL;
    if (dialect == DIALECT_IMPALA && time.kind == TYPE_DATE && time_template_has_clock(template)) {
        error_set(build->error, ERR_INVALID, "the FORMAT of a DATE cannot have a time of day");
        return NULL;
    }
    DataType text = SIMPLE_TYPE(TYPE_STRING), timestamp = SIMPLE_TYPE(TYPE_TIMESTAMP);
    const Expr *result = use_helper(
        build, reads ? HELPER_READ_TEMPLATE : HELPER_WRITE_TEMPLATE, reads ? timestamp : text,
        EXPRS(expr_cast(build, value, reads ? text : timestamp), expr_literal(build, text, format),
              expr_digits(build, dialect)));
    return expr_cast(build, result, type);
}
