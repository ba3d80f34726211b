#include "sql/query/expr/impala.h"
#include "sql/query/expr/type.h"
#include "sql/query/function/impala.h"
#include "sql/query/function/numeric.h"
#include "sql/query/function/use.h"

#define MIN_AVG_SCALE 6
/* No table has so many rows that a sum of fewer digits could pass 38. */
#define SAFE_SUM_DIGITS 24
#define BIGINT SIMPLE_TYPE(TYPE_BIGINT)

const Expr *impala_abs(const Use *use)
{
    DataType type = impala_wider(use->at[0]->type);
    return use_with(use, type, EXPRS(expr_cast(use->build, use->at[0], BIGINT)));
}

const Expr *impala_negative(const Use *use)
{
    return expr_cast(use->build, expr_unary(use->build, "-", use->at[0]), use->at[0]->type);
}

/* False after an error. */
static bool find_places(const Use *use, int *places)
{
    return use_literal_integer(use, 1, places) ||
           use_refuse(use, ERR_INVALID, "needs a literal number of places for a decimal");
}

static DataType cut_to(DataType type, int places, bool carries)
{
    int scale = CLAMP(places, 0, type.scale);
    int precision = type.precision - type.scale + scale + (carries && scale < type.scale);
    return type_decimal(MAX(precision, 1), scale);
}

const Expr *impala_round(const Use *use)
{
    DataType from = use->at[0]->type;
    int places = 0;
    if (!find_places(use, &places))
        return NULL;
    DataType type = cut_to(from, places, true);
    if (places >= 0)
        return expr_cast(use->build, use->at[0], type);
    return use_as(use, type);
}

const Expr *impala_truncate(const Use *use)
{
    DataType from = type_as_decimal(use->at[0]->type);
    int places = 0;
    if (!find_places(use, &places))
        return NULL;
    const Expr *cut =
        use_with(use, from, EXPRS(expr_cast(use->build, use->at[0], from), use->at[1]));
    return expr_cast(use->build, cut, cut_to(from, places, false));
}

const Expr *impala_fmod(const Use *use)
{
    Exprs given = use->call->arguments;
    DataType type = SIMPLE_TYPE(TYPE_FLOAT);
    for (size_t i = 0; i < given.count; i++) {
        TypeKind kind = given.at[i]->type.kind;
        if (kind == TYPE_INT || kind == TYPE_BIGINT || kind == TYPE_DOUBLE)
            type = SIMPLE_TYPE(TYPE_DOUBLE);
    }
    return expr_binary(use->build, "%", expr_cast(use->build, given.at[0], type),
                       expr_cast(use->build, given.at[1], type));
}

const Expr *impala_width_bucket(const Use *use)
{
    return expr_cast(use->build, numeric_width_bucket(use), BIGINT);
}

/* A seed that is read from the clock asks for no particular numbers. */
const Expr *impala_rand(const Use *use)
{
    Use unseeded = *use;
    unseeded.count = 0;
    bool is_clock = use->count && use->at[0]->kind == EXPR_CALL && use->build->used_now;
    if (use->count && !is_clock)
        return use_refuse(use, ERR_UNSUPPORTED, "is not supported with a seed");
    return numeric_rand(&unseeded);
}

const Expr *impala_with_width(const Use *use)
{
    return impala_with_operand(use, use_integer(use, 8 << (use->at[0]->type.kind - TYPE_TINYINT)));
}

const Expr *impala_sum(const Use *use)
{
    DataType type = use->at[0]->type;
    const Expr *sum = use_aggregate(
        use, HELPER_SUM, type_decimal(DECIMAL_MAX_PRECISION, type.scale), USE_ARGUMENTS(use));
    return type.precision > SAFE_SUM_DIGITS ? impala_in_range(use->build, sum) : sum;
}

const Expr *impala_avg(const Use *use)
{
    if (use->at[0]->is_volatile)
        return use_refuse_random(use);
    DataType type = use->at[0]->type;
    int scale = MAX(type.scale, MIN_AVG_SCALE);
    type = type_decimal(MIN(type.precision - type.scale + scale, DECIMAL_MAX_PRECISION), scale);
    return impala_on_decimals(use->build, "/", impala_sum(use),
                              use_aggregate(use, HELPER_COUNT, BIGINT, USE_ARGUMENTS(use)), type);
}
