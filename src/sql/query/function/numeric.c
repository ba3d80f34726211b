#include "sql/query/function/numeric.h"

#include "sql/query/expr/operator.h"
#include "sql/query/expr/type.h"
#include "sql/query/function/use.h"

/* A bucket's number is an INT. */
#define BUCKET_PLACES (DECIMAL_MAX_PRECISION - 11)

static DataType decimal_of(int whole_digits, int scale)
{
    return (DataType){.kind = TYPE_DECIMAL,
                      .precision = CLAMP(whole_digits + scale, 1, DECIMAL_MAX_PRECISION),
                      .scale = scale};
}

static const Expr *round_decimal(const Use *use)
{
    Build *build = use->build;
    int places = 0;
    if (use->at[1]->kind == EXPR_NULL)
        return use_helper(build, HELPER_NULL_OF, use->at[0]->type, EXPRS(use->at[0]));
    if (!use_literal_integer(use, 1, &places))
        return use_refuse(use, ERR_INVALID, "needs a literal number of places for a decimal");
    places = MIN(places, DECIMAL_MAX_PRECISION);
    DataType from = use->at[0]->type;
    int whole = from.precision - from.scale;
    if (places >= from.scale)
        return expr_cast(build, use->at[0], decimal_of(whole, places));
    return use_as(use, decimal_of(whole + 1, MAX(places, 0)));
}

static DataType real_result(const Use *use)
{
    return SIMPLE_TYPE(use->call->arguments.at[0]->type.kind == TYPE_FLOAT ? TYPE_FLOAT
                                                                           : TYPE_DOUBLE);
}

const Expr *numeric_keep_float(const Use *use)
{
    return use_as(use, real_result(use));
}

/* An integer is rounded as a BIGINT. */
static const Expr *round_binary(const Use *use)
{
    DataType given = use->call->arguments.at[0]->type;
    return datatype_is_integer(given) ? expr_new(use->build, EXPR_WRAP, given,
                                                 EXPRS(use_as(use, SIMPLE_TYPE(TYPE_BIGINT))))
                                      : use_as(use, real_result(use));
}

const Expr *numeric_round(const Use *use)
{
    return use->at[0]->type.kind == TYPE_DECIMAL ? round_decimal(use) : round_binary(use);
}

const Expr *numeric_trunc(const Use *use)
{
    DataType from = use->at[0]->type;
    if (from.kind != TYPE_DECIMAL)
        return round_binary(use);
    int places = 0;
    if (!use_literal_integer(use, 1, &places))
        return use_refuse(use, ERR_UNSUPPORTED, "needs a literal number of places for a decimal");
    int whole = from.precision - from.scale;
    /* Hive's trunc has all the places that were asked for. */
    int most = g_str_equal(use->call->name, "trunc") ? DECIMAL_MAX_PRECISION - whole : from.scale;
    return expr_cast(use->build, use_as(use, from), decimal_of(whole, CLAMP(places, 0, most)));
}

const Expr *numeric_whole_part(const Use *use)
{
    DataType from = use->at[0]->type;
    return use_as(use, decimal_of(from.precision - from.scale + 1, 0));
}

const Expr *numeric_operator(const Use *use)
{
    static const char *const symbols[][2] = {{"negative", "-"}, {"positive", "+"}, {"bitnot", "~"},
                                             {"bitand", "&"},   {"bitor", "|"},    {"bitxor", "^"},
                                             {"mod fmod", "%"}};
    size_t row = 0;
    while (row + 1 < G_N_ELEMENTS(symbols) && !g_str_equal(symbols[row][0], use->function->names))
        row++;
    return use->count == 1 ? expr_unary(use->build, symbols[row][1], use->at[0])
                           : expr_binary(use->build, symbols[row][1], use->at[0], use->at[1]);
}

/* Adding as + does would cost a wide decimal its last place. */
static const Expr *pmod_of_decimals(const Use *use, const Expr *rest)
{
    Build *build = use->build;
    DataType a = arithmetic_decimal_operand(use->at[0]), b = arithmetic_decimal_operand(use->at[1]);
    DataType type =
        decimal_of(MAX(a.precision - a.scale, b.precision - b.scale), MAX(a.scale, b.scale));
    return use_helper(
        build, HELPER_DECIMAL_PMOD, type,
        EXPRS(expr_cast(build, rest, type), use->at[1], expr_cast(build, use->at[1], type)));
}

const Expr *numeric_pmod(const Use *use)
{
    Build *build = use->build;
    const Expr *divisor = use->at[1];
    const Expr *rest = expr_binary(build, "%", use->at[0], divisor);
    if (!rest)
        return NULL;
    if (divisor->is_volatile)
        return use_refuse_random(use);
    DataType type = rest->type;
    if (type.kind == TYPE_DECIMAL)
        return pmod_of_decimals(use, rest);
    /* Java adds the small integers as INTs. */
    if (type.kind == TYPE_TINYINT || type.kind == TYPE_SMALLINT)
        rest = expr_cast(build, rest, SIMPLE_TYPE(TYPE_INT));
    return expr_cast(
        build, expr_binary(build, "%", expr_binary(build, "+", rest, divisor), divisor), type);
}

/* For a value between the bounds. Hive computes in the type of the three. */
static const Expr *bucket_of(Build *build, Exprs values, const Expr *count)
{
    DataType type = values.at[0]->type;
    if (type.kind != TYPE_DECIMAL)
        return use_helper(
            build, HELPER_REAL_BUCKET, SIMPLE_TYPE(TYPE_INT),
            EXPRS(values.at[0], values.at[1], values.at[2], expr_cast(build, count, type)));
    /* These keep every place, and fail if they overflow. */
    DataType wide = type_decimal(DECIMAL_MAX_PRECISION, type.scale);
    const Expr *low = expr_cast(build, values.at[1], wide);
    const Expr *place = expr_decimal_divide(
        build, use_helper(build, HELPER_SCALED_DIFFERENCE, wide, EXPRS(values.at[0], low, count)),
        use_helper(build, HELPER_EXACT_DIFFERENCE, wide, EXPRS(values.at[2], low)),
        type_decimal(DECIMAL_MAX_PRECISION, BUCKET_PLACES));
    return use_helper(build, HELPER_NEXT_WHOLE, SIMPLE_TYPE(TYPE_INT), EXPRS(place));
}

const Expr *numeric_width_bucket(const Use *use)
{
    Build *build = use->build;
    for (size_t i = 0; i < use->count; i++)
        if (use->at[i]->is_volatile)
            return use_refuse_random(use);
    /* Subtracting refuses what is no number, and reads text as a DOUBLE. */
    const Expr *sum =
        expr_binary(build, "-", expr_binary(build, "-", use->at[0], use->at[1]), use->at[2]);
    if (!sum)
        return NULL;
    if (!datatype_is_number(sum->type))
        return use_refuse(use, ERR_INVALID, "takes numbers");
    DataType type = sum->type;
    if (type_is_exact(type) && expr_common_type(build, MEET_IN_RESULT, (Exprs){use->at, 3}, &type))
        type = type_as_decimal(type);
    Exprs values = EXPRS(expr_cast(build, use->at[0], type), expr_cast(build, use->at[1], type),
                         expr_cast(build, use->at[2], type));
    const Expr *count = use->at[3];
    return use_with(
        use, SIMPLE_TYPE(TYPE_INT),
        EXPRS(values.at[0], values.at[1], values.at[2], count, bucket_of(build, values, count)));
}

const Expr *numeric_rand(const Use *use)
{
    const Expr *random = expr_volatile(use->build, EXPR_RANDOM, SIMPLE_TYPE(TYPE_DOUBLE));
    /* Beside a seed, it only keeps the call from being repeated or moved. */
    return use->count ? use_with(use, random->type, EXPRS(use->at[0], random)) : random;
}
