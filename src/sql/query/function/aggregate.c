#include "sql/query/function/aggregate.h"

#include <string.h>

#include "sql/query/expr/type.h"
#include "sql/query/function/use.h"

#define SUM_EXTRA_DIGITS 10
#define AVG_EXTRA_PLACES 4
/* Joining two bins takes a step for every bin, so with more a bin for every value is quicker. */
#define MAX_JOINED_BINS 1000
#define MAX_GRAM_WORDS 100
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

const Expr *aggregate_sum_text(const Use *use)
{
    return use_with(
        use, DOUBLE,
        EXPRS(use_helper(use->build, HELPER_NUMBER_OR_ZERO, DOUBLE, USE_ARGUMENTS(use))));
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
    if (strcmp(call->name, "histogram_numeric") == 0)
        return true;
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

const Expr *aggregate_histogram(const Use *use)
{
    int bins = 0;
    if (!use_literal_integer(use, 1, &bins) || bins < 2)
        return use_refuse(use, ERR_INVALID, "needs a literal number of bins, from 2 up");
    if (use->call->distinct)
        return use_refuse(use, ERR_UNSUPPORTED, "is not supported with DISTINCT");
    DataType type = expr_map_type(use->build, DOUBLE, SIMPLE_TYPE(TYPE_BIGINT));
    const Expr *counts = use->call->over
                             ? use_aggregate(use, HELPER_FRAME_BINS, type, USE_ARGUMENTS(use))
                             : use_aggregate(use, HELPER_BINS, type,
                                             EXPRS(use->at[0], use->at[1], use->call->row_number));
    return use_helper(use->build, HELPER_ENTRIES, use_result(use), EXPRS(counts));
}

/* The key of WITHIN GROUP as a double, or else the first of two arguments. */
static const Expr *ordered_value(const Use *use)
{
    Exprs keys = use->call->within_group;
    if (use->count == 2 && !keys.count)
        return use->at[0];
    if (use->count == 2 || keys.count != 1 ||
        !(datatype_is_number(keys.at[0]->type) || keys.at[0]->type.kind == TYPE_VOID))
        return use_refuse(use, ERR_INVALID,
                          "needs a fraction alone, and WITHIN GROUP (ORDER BY one number)");
    return expr_cast(use->build, keys.at[0], DOUBLE);
}

const Expr *aggregate_within_group(const Use *use)
{
    const Expr *value = ordered_value(use);
    const Expr *fractions = value ? fractions_of(use, use->count - 1) : NULL;
    return fractions ? use_with(use, fractions->type, EXPRS(value, fractions)) : NULL;
}

/* Where percentile_cont lies between two rows Hive takes the later, unlike the engine. */
const Expr *aggregate_percentile_disc(const Use *use)
{
    /* Hive has no such window, and here every row would sort a copy of its whole frame. */
    if (use->call->over)
        return aggregate_within_group(use);
    Build *build = use->build;
    const Expr *value = ordered_value(use);
    const Expr *fractions = value ? fractions_of(use, use->count - 1) : NULL;
    if (!fractions)
        return NULL;
    const Expr *sorted =
        use_aggregate(use, HELPER_SORTED_VALUES, expr_array_type(build, DOUBLE), EXPRS(value));
    return use_helper(
        build, fractions->type.kind == TYPE_DOUBLE ? HELPER_LATER_ELEMENT : HELPER_LATER_ELEMENTS,
        fractions->type, EXPRS(sorted, fractions));
}

/* The same call of another aggregate, or on another value. */
static const Expr *call_instead(const Use *use, const char *name, const Expr *value)
{
    Call call = *use->call;
    call.name = name;
    call.arguments = (Exprs){&value, 1};
    return function_call(use->build, &call);
}

const Expr *aggregate_of_times(const Use *use)
{
    if (use->call->arguments.at[0]->type.kind == TYPE_DATE)
        return use_refuse(use, ERR_INVALID, "is not supported on a date");
    return call_instead(use, use->call->name,
                        use_helper(use->build, HELPER_SECONDS_IN_UTC, DOUBLE, USE_ARGUMENTS(use)));
}

const Expr *aggregate_paired_mean(const Use *use)
{
    Build *build = use->build;
    bool is_second = g_str_has_suffix(use->call->name, "x");
    const Expr *is_paired = expr_unary(build, "IS NOT NULL", use->at[!is_second]);
    return call_instead(use, "avg", expr_case(build, EXPRS(is_paired, use->at[is_second])));
}

const Expr *aggregate_ngrams(const Use *use)
{
    Build *build = use->build;
    DataType words = expr_array_type(build, SIMPLE_TYPE(TYPE_STRING));
    bool has_context = use->at[1]->type.kind == TYPE_ARRAY;
    int size = 1, most = 0;
    if ((!has_context && !use_literal_integer(use, 1, &size)) ||
        !use_literal_integer(use, 2, &most) || size < 1 || size > MAX_GRAM_WORDS || most < 1)
        return use_refuse(use, ERR_INVALID, "needs literal numbers from 1, and at most %d words",
                          MAX_GRAM_WORDS);
    const Expr *sentences = use->at[0];
    if (expr_member_type(build, sentences->type, 0).kind != TYPE_ARRAY)
        sentences = use_helper(build, HELPER_ARRAY, expr_array_type(build, sentences->type),
                               EXPRS(sentences));
    const Expr *context = has_context ? expr_cast(build, use->at[1], words)
                                      : use_helper(build, HELPER_BLANKS, words, EXPRS(use->at[1]));
    const Expr *grams =
        use_helper(build, HELPER_GRAMS, words,
                   EXPRS(expr_cast(build, sentences, expr_array_type(build, words)), context));
    return use_with(use, use_result(use), EXPRS(grams, use->at[2]));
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
