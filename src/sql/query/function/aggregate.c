#include "sql/query/function/aggregate.h"

#include <string.h>

#include "sql/query/expr/type.h"
#include "sql/query/function/use.h"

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
    return use_aggregate(use, HELPER_COUNT, use_result(use), EXPRS(keys));
}

static const Expr *apply_as(const Use *use, Call call, DataType type)
{
    Use changed = *use;
    changed.call = &call;
    return use_as(&changed, type);
}

const Expr *aggregate_ndv(const Use *use)
{
    Call call = *use->call;
    call.distinct = true;
    return apply_as(use, call, use_result(use));
}

const Expr *aggregate_sum_integer(const Use *use)
{
    if (use->at[0]->type.kind != TYPE_BIGINT)
        return use_plainly(use);
    DataType widest = {.kind = TYPE_DECIMAL, .precision = DECIMAL_MAX_PRECISION};
    const Expr *sum = use_as(use, widest);
    return expr_new(use->build, EXPR_WRAP, use_result(use), EXPRS(sum));
}

const Expr *aggregate_sum_decimal(const Use *use)
{
    Build *build = use->build;
    DataType type = use->at[0]->type;
    type.precision += SUM_EXTRA_DIGITS;
    if (type.precision <= DECIMAL_MAX_PRECISION)
        return use_aggregate(use, HELPER_CHECKED_SUM, type, USE_ARGUMENTS(use));
    type.precision = DECIMAL_MAX_PRECISION;
    const Expr *largest = expr_literal(
        build, type,
        build_text(build, "%.*s.%.*s", type.precision - type.scale, NINES, type.scale, NINES));
    return use_helper(build, HELPER_WITHIN, type,
                      EXPRS(use_aggregate(use, HELPER_SUM, type, USE_ARGUMENTS(use)), largest));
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
    const Expr *count =
        sum ? use_aggregate(use, HELPER_COUNT, SIMPLE_TYPE(TYPE_BIGINT), USE_ARGUMENTS(use)) : NULL;
    return count ? expr_decimal_divide(use->build, sum, count, type) : NULL;
}

const Expr *aggregate_collect(const Use *use)
{
    Build *build = use->build;
    if (datatype_is_interval(use->at[0]->type))
        return use_refuse(use, ERR_UNSUPPORTED, "is not supported on an interval");
    Call call = *use->call;
    call.distinct |= strcmp(call.name, "collect_set") == 0;
    const Expr *values = apply_as(use, call, expr_array_type(build, use->at[0]->type));
    if (!call.distinct || !type_holds(use->at[0]->type, TYPE_MAP))
        return values;
    return function_call(build, &(Call){.name = "array_distinct", .arguments = EXPRS(values)});
}

/* One fraction or an array of them, as doubles. */
static const Expr *fractions_of(const Use *use, size_t index)
{
    Build *build = use->build;
    const Expr *given = use->at[index];
    if (!given->is_constant)
        return use_refuse(use, ERR_INVALID, "needs a constant fraction");
    if (given->type.kind != TYPE_ARRAY)
        return use_helper(build, HELPER_FRACTION, DOUBLE, EXPRS(given));
    DataType type = expr_array_type(build, DOUBLE);
    return use_helper(build, HELPER_FRACTIONS, type, EXPRS(expr_cast(build, given, type)));
}

const Expr *aggregate_percentile(const Use *use)
{
    const Expr *fractions = fractions_of(use, 1);
    return fractions ? use_with(use, fractions->type, EXPRS(use->at[0], fractions)) : NULL;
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
    const Expr *counts =
        row ? use_aggregate(use, HELPER_BINS, bins, EXPRS(use->at[0], use->at[2], row))
            : use_aggregate(use, HELPER_HISTOGRAM, bins, USE_ARGUMENTS(use));
    return use_helper(build,
                      fractions->type.kind == TYPE_DOUBLE ? HELPER_QUANTILE : HELPER_QUANTILES,
                      fractions->type, EXPRS(counts, fractions));
}

/* The key of WITHIN GROUP, as a double. */
static const Expr *ordered_value(const Use *use)
{
    Exprs keys = use->call->within_group;
    if (keys.count != 1 || !datatype_is_number(keys.at[0]->type))
        return use_refuse(use, ERR_INVALID, "needs WITHIN GROUP (ORDER BY one number)");
    return expr_cast(use->build, keys.at[0], DOUBLE);
}

const Expr *aggregate_within_group(const Use *use)
{
    const Expr *value = ordered_value(use);
    return value ? use_with(use, DOUBLE, EXPRS(value, fractions_of(use, 0))) : NULL;
}

/* Where percentile_cont lies between two rows Hive takes the later, unlike the engine. */
const Expr *aggregate_percentile_disc(const Use *use)
{
    /* Hive has no such window, and here every row would sort a copy of its whole frame. */
    if (use->call->over)
        return aggregate_within_group(use);
    Build *build = use->build;
    const Expr *value = ordered_value(use);
    if (!value)
        return NULL;
    const Expr *sorted =
        use_aggregate(use, HELPER_SORTED_VALUES, expr_array_type(build, DOUBLE), EXPRS(value));
    return use_helper(build, HELPER_LATER_ELEMENT, DOUBLE, EXPRS(sorted, fractions_of(use, 0)));
}

const Expr *aggregate_offset(const Use *use)
{
    Build *build = use->build;
    int offset = 0;
    if (!use_literal_integer(use, 1, &offset) || offset < 0)
        return use_refuse(use, ERR_INVALID, "needs a literal offset that is not negative");
    DataType type = use->at[0]->type;
    const Expr *fallback = use->count > 2 ? use->at[2] : expr_null(build, type);
    return use_with(use, type, EXPRS(use->at[0], use->at[1], expr_cast(build, fallback, type)));
}

const Expr *aggregate_edge_value(const Use *use)
{
    const char *skip = use_literal(use, 1);
    if (!skip)
        return use_refuse(use, ERR_INVALID, "needs a literal true or false to skip NULLs");
    Call call = *use->call;
    call.ignore_nulls |= g_ascii_strcasecmp(skip, "true") == 0;
    return apply_as(use, call, use->at[0]->type);
}
