#include "sql/query/function/aggregate.h"

#include <string.h>

#include "sql/query/function/use.h"
#include "sql/query/print/ordering.h"
#include "sql/query/print/type.h"

#define SUM_EXTRA_DIGITS 10
#define AVG_EXTRA_PLACES 4
/* Joining two bins takes a step for every bin, so with more a bin for every value is quicker. */
#define MAX_JOINED_BINS 1000
#define NINES "99999999999999999999999999999999999999"
#define DOUBLE SIMPLE_TYPE(TYPE_DOUBLE)

const Expr *aggregate_count_distinct(const Use *use)
{
    Build *build = use->build;
    if (!use->call->distinct)
        return use_refuse(use, ERR_INVALID, "takes several arguments only with DISTINCT");
    for (size_t i = 0; i < use->count; i++)
        if (use->at[i]->is_volatile)
            return use_refuse_random(use);
    const Expr *keys =
        expr_new(build, EXPR_WHOLE_ROW, SIMPLE_TYPE(TYPE_STRUCT), USE_ARGUMENTS(use));
    return template_aggregate(use, use_result(use), "count{$1}", EXPRS(keys));
}

static const Expr *apply_as(const Use *use, Call call, DataType type, const char *template)
{
    Use changed = *use;
    changed.call = &call;
    return template_apply(&changed, type, template);
}

const Expr *aggregate_ndv(const Use *use)
{
    Call call = *use->call;
    call.distinct = true;
    return apply_as(use, call, use_result(use), "count{$1}");
}

const Expr *aggregate_sum_integer(const Use *use)
{
    if (use->at[0]->type.kind != TYPE_BIGINT)
        return use_plainly(use);
    DataType widest = {.kind = TYPE_DECIMAL, .precision = DECIMAL_MAX_PRECISION};
    const Expr *sum = template_apply(use, widest, use->function->sql);
    return expr_new(use->build, EXPR_WRAP, use_result(use), EXPRS(sum));
}

const Expr *aggregate_sum_decimal(const Use *use)
{
    Build *build = use->build;
    DataType type = use->at[0]->type;
    type.precision += SUM_EXTRA_DIGITS;
    if (type.precision <= DECIMAL_MAX_PRECISION)
        return template_apply(
            use, type, build_text(build, "TRY_CAST(sum{$1} AS %s)", print_type(build, type)));
    /* The engine's sum can pass 38 digits unnoticed. */
    type.precision = DECIMAL_MAX_PRECISION;
    const Expr *largest = expr_literal(
        build, type,
        build_text(build, "%.*s.%.*s", type.precision - type.scale, NINES, type.scale, NINES));
    return template_fill(build, type, "CASE WHEN abs($1) <= $2 THEN $1 END",
                         EXPRS(template_apply(use, type, "sum{$1}"), largest));
}

const Expr *aggregate_avg_decimal(const Use *use)
{
    if (use->at[0]->is_volatile)
        return use_refuse_random(use);
    DataType type = use->at[0]->type;
    int whole = type.precision - type.scale;
    type.scale = MIN(type.scale + AVG_EXTRA_PLACES, DECIMAL_MAX_PRECISION - whole);
    type.precision = whole + type.scale;
    const Expr *sum = aggregate_sum_decimal(use);
    const Expr *count = sum ? template_apply(use, SIMPLE_TYPE(TYPE_BIGINT), "count{$1}") : NULL;
    return count ? expr_decimal_divide(use->build, sum, count, type) : NULL;
}

/* A NULL member never wins in Hive. The engine ranks it highest, which is right for min alone. */
const Expr *aggregate_max(const Use *use)
{
    DataType type = use->at[0]->type;
    if (!datatype_is_nested(type))
        return use_plainly(use);
    return template_apply(use, type,
                          build_text(use->build,
                                     "struct_extract_at(max{list_transform([$1], lambda _e: "
                                     "row(%s, _e))[1]}, 2)",
                                     ordering_key(use->build, type, "_e")));
}

const Expr *aggregate_collect(const Use *use)
{
    Build *build = use->build;
    if (datatype_is_interval(use->at[0]->type))
        return use_refuse(use, ERR_UNSUPPORTED, "is not supported on an interval");
    Call call = *use->call;
    call.distinct |= strcmp(call.name, "collect_set") == 0;
    const Expr *values = apply_as(use, call, expr_array_type(build, use->at[0]->type),
                                  "coalesce(list_filter(list{$1}, lambda _e: _e IS NOT NULL), [])");
    if (!call.distinct || !ordering_needed_for_equality(use->at[0]->type))
        return values;
    return function_call(build, &(Call){.name = "array_distinct", .arguments = EXPRS(values)});
}

/* The row's SQL reads its arguments twice, only to tell a NaN among them from an upright line. */
const Expr *aggregate_regression(const Use *use)
{
    if (!use->at[0]->is_volatile && !use->at[1]->is_volatile)
        return use_plainly(use);
    return template_apply(
        use, DOUBLE,
        build_text(use->build, "nullif(%s{$1, $2}, CAST('NaN' AS DOUBLE))", use->call->name));
}

/* One fraction or an array of them, as doubles. The engine would read a negative one from the top.
 */
static const Expr *fractions_of(const Use *use, size_t index)
{
    Build *build = use->build;
    const Expr *given = use->at[index];
    if (!given->is_constant)
        return use_refuse(use, ERR_INVALID, "needs a constant fraction");
    if (given->type.kind != TYPE_ARRAY)
        return template_fill(build, DOUBLE, "hive_fraction($1)", EXPRS(given));
    DataType type = expr_array_type(build, DOUBLE);
    return template_fill(build, type, "list_transform($1, lambda _e: hive_fraction(_e))",
                         EXPRS(expr_cast(build, given, type)));
}

const Expr *aggregate_percentile(const Use *use)
{
    const Expr *fractions = fractions_of(use, 1);
    return fractions ? template_aggregate(use, fractions->type, "quantile_cont{$1, $2}",
                                          EXPRS(use->at[0], fractions))
                     : NULL;
}

bool function_reads_in_order(const Call *call)
{
    const char *bins = call->arguments.count == 3 ? call->arguments.at[2]->literal : NULL;
    return strcmp(call->name, "percentile_approx") == 0 && !call->distinct && bins &&
           g_ascii_string_to_unsigned(bins, 10, 2, MAX_JOINED_BINS, NULL, NULL);
}

const Expr *aggregate_percentile_approx(const Use *use)
{
    Build *build = use->build;
    const Expr *fractions = fractions_of(use, 1);
    if (!fractions)
        return NULL;
    DataType bins = expr_map_type(build, DOUBLE, SIMPLE_TYPE(TYPE_BIGINT));
    const Expr *row = use->call->row_number;
    const Expr *counts = row ? template_aggregate(use, bins, "hive_histogram{$1, $2, $3}",
                                                  EXPRS(use->at[0], use->at[2], row))
                             : template_apply(use, bins, "histogram{$1}");
    return template_fill(build, fractions->type,
                         fractions->type.kind == TYPE_DOUBLE
                             ? "hive_quantile($1, $2)"
                             : "CASE WHEN $1 IS NOT NULL THEN "
                               "list_transform($2, lambda _e: hive_quantile($1, _e)) END",
                         EXPRS(counts, fractions));
}

/* The key of WITHIN GROUP, as a double. */
static const Expr *ordered_value(const Use *use)
{
    Exprs keys = use->call->within_group;
    if (keys.count != 1 || !datatype_is_number(keys.at[0]->type))
        return use_refuse(use, ERR_INVALID, "needs WITHIN GROUP (ORDER BY one number)");
    return expr_cast(use->build, keys.at[0], DOUBLE);
}

static const Expr *engine_quantile(const Use *use, const char *name)
{
    const Expr *value = ordered_value(use);
    const char *sign = use->call->descending ? "0 - " : "";
    const char *sql = build_text(use->build, "%s%s{%s$1, $2}", sign, name, sign);
    return value ? template_aggregate(use, DOUBLE, sql, EXPRS(value, fractions_of(use, 0))) : NULL;
}

const Expr *aggregate_percentile_cont(const Use *use)
{
    return engine_quantile(use, "quantile_cont");
}

/* Where percentile_cont lies between two rows Hive takes the later, unlike the engine. */
const Expr *aggregate_percentile_disc(const Use *use)
{
    /* Hive has no such window, and here every row would sort a copy of its whole frame. */
    if (use->call->over)
        return engine_quantile(use, "quantile_disc");
    Build *build = use->build;
    const Expr *value = ordered_value(use);
    if (!value)
        return NULL;
    const Expr *sorted = template_aggregate(
        use, expr_array_type(build, DOUBLE),
        build_text(build, "list_sort(list_filter(list{$1}, lambda _e: _e IS NOT NULL), '%s')",
                   use->call->descending ? "DESC" : "ASC"),
        EXPRS(value));
    return template_fill(build, DOUBLE,
                         "list_transform([row($1, $2)], lambda _e: "
                         "_e[1][CAST(ceil((len(_e[1]) - 1) * _e[2]) AS BIGINT) + 1])[1]",
                         EXPRS(sorted, fractions_of(use, 0)));
}

const Expr *aggregate_offset(const Use *use)
{
    Build *build = use->build;
    int offset = 0;
    if (!use_literal_integer(use, 1, &offset) || offset < 0)
        return use_refuse(use, ERR_INVALID, "needs a literal offset that is not negative");
    DataType type = use->at[0]->type;
    const Expr *fallback = use->count > 2 ? use->at[2] : expr_null(build, type);
    return template_aggregate(use, type, build_text(build, "%s{$1, $2, $3}", use->call->name),
                              EXPRS(use->at[0], use->at[1], expr_cast(build, fallback, type)));
}

const Expr *aggregate_edge_value(const Use *use)
{
    const char *skip = use_literal(use, 1);
    if (!skip)
        return use_refuse(use, ERR_INVALID, "needs a literal true or false to skip NULLs");
    Call call = *use->call;
    call.ignore_nulls |= g_ascii_strcasecmp(skip, "true") == 0;
    return apply_as(use, call, use->at[0]->type, build_text(use->build, "%s{$1}", call.name));
}
