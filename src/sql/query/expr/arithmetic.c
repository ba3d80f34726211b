/* Arithmetic: integers wrap around, a decimal that overflows is NULL, and so is division by zero.
 */
#include <string.h>

#include "base/error.h"
#include "sql/query/expr/literal.h"
#include "sql/query/expr/operator.h"
#include "sql/query/expr/type.h"

#define MIN_QUOTIENT_SCALE 6

/* A string is read as a double. */
static bool is_operand(DataType type)
{
    return datatype_is_number(type) || datatype_is_text(type) || type.kind == TYPE_VOID;
}

static bool is_integer_operand(DataType type)
{
    return datatype_is_integer(type) || type.kind == TYPE_VOID;
}

/* Past 38 digits the fraction gives way, down to six digits. */
static DataType bounded_decimal(int whole, int scale)
{
    if (whole + scale <= DECIMAL_MAX_PRECISION)
        return type_decimal(MAX(whole + scale, 1), scale);
    return type_decimal(DECIMAL_MAX_PRECISION,
                        MAX(DECIMAL_MAX_PRECISION - whole, MIN(scale, MIN_QUOTIENT_SCALE)));
}

DataType arithmetic_decimal_result(char op, DataType a, DataType b)
{
    int whole_a = a.precision - a.scale;
    int whole_b = b.precision - b.scale;
    switch (op) {
    case '*':
        return bounded_decimal(whole_a + whole_b + 1, a.scale + b.scale);
    case '/':
        return bounded_decimal(whole_a + b.scale,
                               MAX(MIN_QUOTIENT_SCALE, a.scale + b.precision + 1));
    case '%':
        return bounded_decimal(MIN(whole_a, whole_b), MAX(a.scale, b.scale));
    default:
        return bounded_decimal(MAX(whole_a, whole_b) + 1, MAX(a.scale, b.scale));
    }
}

DataType arithmetic_decimal_operand(const Expr *value)
{
    if (!value->literal || !datatype_is_integer(value->type))
        return type_as_decimal(value->type);
    return type_decimal((int)strlen(value->literal) - (*value->literal == '-'), 0);
}

static const Expr *compute(Build *build, const char *op, DataType type, const Expr *left,
                           const Expr *right)
{
    return expr_with_text(build, EXPR_ARITHMETIC, op, type, EXPRS(left, right));
}

const Expr *expr_decimal_divide(Build *build, const Expr *left, const Expr *right, DataType type)
{
    return compute(build, "/", type, left, right);
}

static const Expr *on_decimals(Build *build, const char *op, const Expr *left, const Expr *right)
{
    DataType a = arithmetic_decimal_operand(left);
    DataType b = arithmetic_decimal_operand(right);
    return compute(build, op, arithmetic_decimal_result(*op, a, b), left, right);
}

/* `op` may also be & | ^, or DIV. */
static const Expr *on_integers(Build *build, const char *op, const Expr *left, const Expr *right)
{
    DataType type;
    type_meet(build, MEET_IN_RESULT, left->type, right->type, &type);
    if (*op == 'D' || type.kind == TYPE_VOID)
        type = SIMPLE_TYPE(*op == 'D' ? TYPE_BIGINT : TYPE_INT);
    return compute(build, op, type, expr_cast(build, left, type), expr_cast(build, right, type));
}

static const Expr *on_reals(Build *build, const char *op, const Expr *left, const Expr *right)
{
    DataType type;
    type_meet(build, MEET_IN_RESULT, left->type, right->type, &type);
    if (*op == '/' || type.kind != TYPE_FLOAT)
        type = SIMPLE_TYPE(TYPE_DOUBLE);
    return compute(build, op, type, expr_cast(build, left, type), expr_cast(build, right, type));
}

const Expr *arithmetic_binary(Build *build, const char *op, const Expr *left, const Expr *right)
{
    DataType a = left->type;
    DataType b = right->type;
    if (strchr("&|^D", *op))
        return is_integer_operand(a) && is_integer_operand(b)
                   ? on_integers(build, op, left, right)
                   : operator_refuse(build, op, left, right);
    if (!is_operand(a) || !is_operand(b))
        return operator_refuse(build, op, left, right);
    if (is_integer_operand(a) && is_integer_operand(b) && (type_is_exact(a) || type_is_exact(b)))
        return (*op == '/' ? on_reals : on_integers)(build, op, left, right);
    return (type_is_exact(a) && type_is_exact(b) ? on_decimals : on_reals)(build, op, left, right);
}

const Expr *arithmetic_unary(Build *build, const char *op, const Expr *value)
{
    DataType type = value->type;
    if (*op == '~' ? !is_integer_operand(type) : !is_operand(type) && !datatype_is_interval(type))
        return operator_refuse(build, op, NULL, value);
    if ((datatype_is_text(type) && *op != '+') || type.kind == TYPE_VOID)
        value = expr_cast(build, value, SIMPLE_TYPE(*op == '~' ? TYPE_INT : TYPE_DOUBLE));
    if (*op == '+')
        return value;
    const Expr *literal = *op == '-' ? literal_negate(build, value) : NULL;
    if (literal)
        return literal;
    if (*op == '-' && datatype_is_integer(type))
        return on_integers(build, op, expr_literal(build, type, "0"), value);
    return expr_with_text(build, EXPR_PREFIX, op, value->type, EXPRS(value));
}
