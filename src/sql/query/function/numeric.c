#include "sql/query/function/numeric.h"

#include "sql/query/expr/operator.h"
#include "sql/query/expr/type.h"
#include "sql/query/function/use.h"
#include "sql/query/print/type.h"

#define BOUNDED_PLACES(places) CLAMP(places, -DECIMAL_MAX_PRECISION, DECIMAL_MAX_PRECISION)
/* A bucket's number is an INT. */
#define BUCKET_PLACES (DECIMAL_MAX_PRECISION - 11)

static DataType decimal_of(int whole_digits, int scale)
{
    return (DataType){.kind = TYPE_DECIMAL,
                      .precision = CLAMP(whole_digits + scale, 1, DECIMAL_MAX_PRECISION),
                      .scale = scale};
}

/* `digit` times ten to the `exponent`, written out. */
static const char *power_of_ten(Build *build, int digit, int exponent)
{
    if (exponent >= 0)
        return build_text(build, "%d%.*d", digit, exponent, 0);
    return build_text(build, "0.%0*d", -exponent, digit);
}

/* Only a carry can be left, for which the engine has no room in its widest decimals. */
static const Expr *round_all_digits(const Use *use, DataType type, int whole, bool to_even)
{
    Build *build = use->build;
    const char *unit = power_of_ten(build, 1, whole);
    const char *sql = build_text(build,
                                 "TRY_CAST(CASE WHEN abs($1) %s $2 THEN '0' WHEN $1 > 0 THEN '%s' "
                                 "WHEN $1 < 0 THEN '-%s' END AS %s)",
                                 to_even ? "<=" : "<", unit, unit, print_type(build, type));
    const Expr *half = expr_literal(build, use->at[0]->type, power_of_ten(build, 5, whole - 1));
    return template_fill(build, type, sql, EXPRS(use->at[0], half));
}

static const Expr *round_decimal(const Use *use, bool to_even)
{
    Build *build = use->build;
    int places = 0;
    if (!use_literal_integer(use, 1, &places))
        return use_refuse(use, ERR_INVALID, "needs a literal number of places for a decimal");
    places = BOUNDED_PLACES(places);
    DataType from = use->at[0]->type;
    int whole = from.precision - from.scale;
    if (places >= from.scale)
        return expr_cast(build, use->at[0], decimal_of(whole, places));
    DataType type = decimal_of(whole + 1, MAX(places, 0));
    if (-places > whole)
        return template_apply(use, type, "$1 * 0");
    if (-places == whole)
        return round_all_digits(use, type, whole, to_even);

    /* The engine's round keeps the precision, which a carry would overflow. */
    const char *value =
        build_text(build, "CAST($1 AS %s)", print_type(build, decimal_of(whole + 1, from.scale)));
    const char *sql = build_text(build, "round(%s, %d)", value, places);
    if (to_even)
        sql = build_text(build, "CASE WHEN abs($1 %% %s) = %s THEN trunc(%s, %d) ELSE %s END",
                         power_of_ten(build, 2, -places), power_of_ten(build, 5, -places - 1),
                         value, places, sql);
    /* A carry into a 39th digit passes unnoticed. */
    if (whole == DECIMAL_MAX_PRECISION)
        sql =
            build_text(build, "TRY_CAST(CAST(%s AS HUGEINT) AS %s)", sql, print_type(build, type));
    return template_apply(use, type, sql);
}

static DataType real_result(const Use *use)
{
    return SIMPLE_TYPE(use->call->arguments.at[0]->type.kind == TYPE_FLOAT ? TYPE_FLOAT
                                                                           : TYPE_DOUBLE);
}

const Expr *numeric_keep_float(const Use *use)
{
    return template_apply(use, real_result(use), use->function->sql);
}

/* `udf` has a form for doubles and one for integers. */
static const Expr *round_binary(const Use *use, const char *udf)
{
    Build *build = use->build;
    DataType given = use->call->arguments.at[0]->type;
    if (!datatype_is_integer(given))
        return template_apply(use, real_result(use), build_text(build, "%s($1, $2)", udf));
    const Expr *wide =
        template_apply(use, SIMPLE_TYPE(TYPE_BIGINT), build_text(build, "%s_integer($1, $2)", udf));
    return expr_new(build, EXPR_WRAP, given, EXPRS(wide));
}

const Expr *numeric_round(const Use *use)
{
    return use->at[0]->type.kind == TYPE_DECIMAL ? round_decimal(use, false)
                                                 : round_binary(use, "hive_round");
}

const Expr *numeric_bround(const Use *use)
{
    return use->at[0]->type.kind == TYPE_DECIMAL ? round_decimal(use, true)
                                                 : round_binary(use, "hive_bround");
}

const Expr *numeric_trunc(const Use *use)
{
    DataType from = use->at[0]->type;
    if (from.kind != TYPE_DECIMAL)
        return round_binary(use, "hive_trunc");
    int places = 0;
    if (!use_literal_integer(use, 1, &places))
        return use_refuse(use, ERR_UNSUPPORTED, "needs a literal number of places for a decimal");
    int whole = from.precision - from.scale;
    const char *sql = -places >= whole && places < 0
                          ? "$1 * 0"
                          : build_text(use->build, "trunc($1, %d)", BOUNDED_PLACES(places));
    /* Hive's trunc has all the places that were asked for. */
    int most = g_str_equal(use->call->name, "trunc") ? DECIMAL_MAX_PRECISION - whole : from.scale;
    return expr_cast(use->build, template_apply(use, from, sql),
                     decimal_of(whole, CLAMP(places, 0, most)));
}

const Expr *numeric_whole_part(const Use *use)
{
    DataType from = use->at[0]->type;
    return template_apply(use, decimal_of(from.precision - from.scale + 1, 0), use->function->sql);
}

const Expr *numeric_operator(const Use *use)
{
    return use->count == 1 ? expr_unary(use->build, use->function->sql, use->at[0])
                           : expr_binary(use->build, use->function->sql, use->at[0], use->at[1]);
}

/* Adding as + does would cost a wide decimal its last place. */
static const Expr *pmod_of_decimals(const Use *use, const Expr *rest)
{
    Build *build = use->build;
    DataType a = arithmetic_decimal_operand(use->at[0]), b = arithmetic_decimal_operand(use->at[1]);
    DataType type =
        decimal_of(MAX(a.precision - a.scale, b.precision - b.scale), MAX(a.scale, b.scale));
    return template_fill(
        build, type, "CASE WHEN $1 <> 0 AND ($1 < 0) <> ($2 < 0) THEN $1 + $3 ELSE $1 END",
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
        return template_fill(
            build, SIMPLE_TYPE(TYPE_INT),
            "hive_double_to_int(floor($4 * ($1 - $2) / ($3 - $2) + 1))",
            EXPRS(values.at[0], values.at[1], values.at[2], expr_cast(build, count, type)));
    /* The engine's own operators keep every place, and fail if they overflow. */
    DataType wide = type_decimal(DECIMAL_MAX_PRECISION, type.scale);
    const Expr *low = expr_cast(build, values.at[1], wide);
    const Expr *place = expr_decimal_divide(
        build, template_fill(build, wide, "($1 - $2) * $3", EXPRS(values.at[0], low, count)),
        template_fill(build, wide, "$1 - $2", EXPRS(values.at[2], low)),
        type_decimal(DECIMAL_MAX_PRECISION, BUCKET_PLACES));
    return template_fill(build, SIMPLE_TYPE(TYPE_INT), "floor($1) + 1", EXPRS(place));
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
    return template_fill(
        build, SIMPLE_TYPE(TYPE_INT),
        "CASE WHEN $1 IS NULL OR $2 IS NULL OR $3 IS NULL OR $4 IS NULL THEN NULL "
        "WHEN $2 = $3 OR $4 <= 0 "
        "THEN error('width_bucket needs two different bounds and a positive count') "
        "WHEN isnan($1) OR CASE WHEN $2 < $3 THEN $1 < $2 ELSE $1 > $2 END THEN 0 "
        "WHEN CASE WHEN $2 < $3 THEN $1 >= $3 ELSE $1 <= $3 END THEN $4 + 1 ELSE $5 END",
        EXPRS(values.at[0], values.at[1], values.at[2], count, bucket_of(build, values, count)));
}

const Expr *numeric_rand(const Use *use)
{
    if (use->count)
        return use_refuse(use, ERR_UNSUPPORTED,
                          "is not supported with a seed, as rows have no fixed order");
    return expr_volatile(use->build, EXPR_RANDOM, SIMPLE_TYPE(TYPE_DOUBLE));
}
