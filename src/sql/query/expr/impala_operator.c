/* Impala's operators: integers widen, decimals fail where Hive's are NULL, and reals are IEEE's. */
#include <string.h>

#include "sql/query/expr/impala.h"
#include "sql/query/expr/operator.h"
#include "sql/query/expr/type.h"

#define FLOAT_PLACES 9
#define DOUBLE_PLACES 17
#define DOUBLE SIMPLE_TYPE(TYPE_DOUBLE)

static const Expr *in_type(Build *build, const char *op, const Expr *left, const Expr *right,
                           DataType type)
{
    return expr_with_text(build, EXPR_ARITHMETIC, op, type,
                          EXPRS(expr_cast(build, left, type), expr_cast(build, right, type)));
}

static bool is_nonzero(const Expr *value)
{
    return value->literal && g_ascii_strtod(value->literal, NULL) != 0;
}

const Expr *impala_on_decimals(Build *build, const char *op, const Expr *left, const Expr *right,
                               DataType type)
{
    if (!left || !right)
        return NULL;
    bool may_fail =
        type.precision == DECIMAL_MAX_PRECISION || (strchr("/%", *op) && !is_nonzero(right));
    Expr *result = expr_with_text(build, may_fail ? EXPR_IMPALA_ARITHMETIC : EXPR_ARITHMETIC, op,
                                  type, EXPRS(left, right));
    result->may_fail |= may_fail && !result->is_constant;
    return result;
}

static DataType as_decimal(DataType type)
{
    return datatype_is_real(type)
               ? type_decimal(DECIMAL_MAX_PRECISION,
                              type.kind == TYPE_FLOAT ? FLOAT_PLACES : DOUBLE_PLACES)
               : type_as_decimal(type);
}

static const Expr *decimal_operand(Build *build, const Expr *value, DataType result)
{
    return expr_cast(build, value, type_is_exact(value->type) ? as_decimal(value->type) : result);
}

/* Beside a decimal a real becomes one too, except in a product. */
static const Expr *with_decimal(Build *build, const char *op, const Expr *left, const Expr *right)
{
    DataType a = left->type, b = right->type;
    if (*op == '*' && (datatype_is_real(a) || datatype_is_real(b)))
        return in_type(build, op, left, right, DOUBLE);
    DataType type = a.kind == TYPE_VOID ? b
                    : b.kind == TYPE_VOID
                        ? a
                        : arithmetic_decimal_result(*op, as_decimal(a), as_decimal(b));
    return impala_on_decimals(build, op, decimal_operand(build, left, type),
                              decimal_operand(build, right, type), type);
}

static const Expr *divide(Build *build, const Expr *left, const Expr *right)
{
    return expr_with_text(build, is_nonzero(right) ? EXPR_ARITHMETIC : EXPR_IMPALA_ARITHMETIC, "/",
                          DOUBLE,
                          EXPRS(expr_cast(build, left, DOUBLE), expr_cast(build, right, DOUBLE)));
}

static bool is_operand(DataType type)
{
    return datatype_is_number(type) || type.kind == TYPE_VOID;
}

static const Expr *calculate(Build *build, const char *op, const Expr *left, const Expr *right)
{
    DataType a = left->type, b = right->type, type;
    if (!is_operand(a) || !is_operand(b))
        return operator_refuse(build, op, left, right);
    type_meet(build, MEET_IN_RESULT, a, b, &type);
    if (strchr("&|^D", *op))
        return expr_cast(build, arithmetic_binary(build, op, left, right),
                         type.kind == TYPE_VOID ? SIMPLE_TYPE(TYPE_INT) : type);
    if (a.kind == TYPE_DECIMAL || b.kind == TYPE_DECIMAL)
        return with_decimal(build, op, left, right);
    if (*op == '/')
        return divide(build, left, right);
    if (type.kind == TYPE_VOID)
        type = DOUBLE;
    return in_type(build, op, left, right, *op == '%' ? type : impala_wider(type));
}

/* It is -1 * value, and widens as that does. */
const Expr *impala_negate(Build *build, const Expr *value)
{
    return is_operand(value->type)
               ? calculate(build, "*", expr_literal(build, SIMPLE_TYPE(TYPE_TINYINT), "-1"), value)
               : arithmetic_unary(build, "-", value);
}

/* A date stays one if it moves by whole days. */
static const Expr *shift(Build *build, const char *op, const Expr *time, const Expr *amount)
{
    bool is_days = amount->kind == EXPR_INTERVAL &&
                   g_ascii_strtoll(amount->operands.at[1]->text, NULL, 10) >= G_TIME_SPAN_DAY;
    const Expr *moved = temporal_binary(build, op, time, amount);
    if (!moved || !datatype_is_time(moved->type))
        return moved;
    return impala_in_range(build, time->type.kind == TYPE_DATE && is_days
                                      ? expr_cast(build, moved, time->type)
                                      : moved);
}

const Expr *impala_is_number(Build *build, const Expr *value)
{
    bool is_converted = value->kind == EXPR_CAST && !datatype_is_real(value->operands.at[0]->type);
    if (!datatype_is_real(value->type) || value->literal || value->kind == EXPR_NULL ||
        value->is_volatile || is_converted)
        return NULL;
    return expr_with_text(build, EXPR_COMPARE, "<>", SIMPLE_TYPE(TYPE_BOOLEAN),
                          EXPRS(value, expr_literal(build, value->type, "NaN")));
}

SortKeys impala_order(Build *build, SortKeys order)
{
    SortKey *keys = build_new(build, SortKey, 2 * order.count);
    size_t count = 0;
    for (size_t i = 0; i < order.count; i++) {
        keys[count] = order.at[i];
        keys[count].value = impala_is_number(build, order.at[i].value);
        count += keys[count].value != NULL;
        keys[count++] = order.at[i];
    }
    return (SortKeys){keys, count};
}

/* In the tree NaN is the largest value and equals itself, so only the larger side needs a test. */
static const Expr *without_nan(Build *build, const Expr *comparison)
{
    const char *op = comparison->text;
    bool is_same = comparison->kind == EXPR_SAME;
    bool is_equality = is_same || g_str_equal(op, "=") || g_str_equal(op, "<>");
    const Expr *const *sides = comparison->operands.at;
    size_t larger = *op == '<' && !is_equality;
    const Expr *guard = impala_is_number(build, sides[larger]), *other = sides[!larger];
    if (!guard || other->is_volatile || (is_equality && !impala_is_number(build, other)))
        return comparison;
    if (!other->literal)
        guard = expr_connect(
            build, "OR",
            EXPRS(guard, expr_unary(build, "IS NULL", is_same ? sides[larger] : other)));
    return g_str_equal(op, "<>")
               ? expr_connect(build, "OR", EXPRS(comparison, expr_unary(build, "NOT", guard)))
               : expr_connect(build, "AND", EXPRS(comparison, guard));
}

static const Expr *compare(Build *build, const char *op, const Expr *left, const Expr *right)
{
    const Expr *comparison = compare_binary(build, op, left, right);
    return comparison ? without_nan(build, comparison) : NULL;
}

const Expr *impala_or(Build *build, Exprs operands)
{
    DataType type = operands.at[0]->type;
    if (!datatype_is_text(type) && type.kind != TYPE_BINARY)
        return expr_connect(build, "OR", operands);
    type = SIMPLE_TYPE(type.kind == TYPE_BINARY ? TYPE_BINARY : TYPE_STRING);
    const Expr **parts = build_new(build, const Expr *, operands.count);
    for (size_t i = 0; i < operands.count; i++) {
        if (operands.at[i]->type.kind == TYPE_BOOLEAN || !expr_converts(operands.at[i]->type, type))
            return operator_refuse(build, "||", operands.at[0], operands.at[i]);
        parts[i] = expr_cast(build, operands.at[i], type);
    }
    return expr_new(build, EXPR_CONCAT, type, (Exprs){parts, operands.count});
}

const Expr *impala_binary(Build *build, const char *op, const Expr *left, const Expr *right)
{
    if (strchr("=<>", *op))
        return compare(build, op, left, right);
    if (g_str_equal(op, "||"))
        return impala_or(build, EXPRS(left, right));
    if (*op == '+' && datatype_is_interval(left->type))
        return shift(build, op, right, left);
    if (strchr("+-", *op) && datatype_is_interval(right->type))
        return shift(build, op, left, right);
    return calculate(build, op, left, right);
}
