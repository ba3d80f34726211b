/* Arithmetic: integers wrap around, a decimal that overflows is NULL, and so is division by zero.
 */
#include <string.h>

#include "base/error.h"
#include "sql/query/expr/literal.h"
#include "sql/query/expr/operator.h"
#include "sql/query/expr/type.h"

#define MIN_QUOTIENT_SCALE 6
/* The engine's own operators are exact and cannot overflow while the result has this many digits.
 */
#define NATIVE_DIGITS 18

static const char *operation_name(char op)
{
    static const char *const names[] = {['+'] = "add",    ['-'] = "subtract",  ['*'] = "multiply",
                                        ['/'] = "divide", ['%'] = "remainder", ['D'] = "divide"};
    return names[(int)op];
}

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

static DataType decimal_result(char op, DataType a, DataType b)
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

static const Expr *call_decimal(Build *build, char op, Exprs operands, DataType type)
{
    return expr_new(build, type,
                    build_text(build, "hive_decimal_%d_%d_%s(%s)", type.precision, type.scale,
                               operation_name(op), exprs_join(build, operands, ", ")),
                    operands);
}

const Expr *expr_decimal_divide(Build *build, const Expr *left, const Expr *right, DataType type)
{
    return left && right ? call_decimal(build, '/', EXPRS(left, right), type) : NULL;
}

static const Expr *on_decimals(Build *build, char op, const Expr *left, const Expr *right)
{
    DataType a = arithmetic_decimal_operand(left);
    DataType b = arithmetic_decimal_operand(right);
    DataType type = decimal_result(op, a, b);
    if (!strchr("+-*", op) || type.precision > NATIVE_DIGITS)
        return call_decimal(build, op, EXPRS(left, right), type);
    return expr_new(build, type,
                    build_text(build, "CAST(%s %c %s AS %s)", expr_cast(build, left, a)->sql, op,
                               expr_cast(build, right, b)->sql, expr_engine_type(build, type)),
                    EXPRS(left, right));
}

/* `op` may also be & | ^, or D for DIV. */
static const Expr *on_integers(Build *build, char op, const Expr *left, const Expr *right)
{
    DataType type;
    type_meet(build, MEET_IN_RESULT, left->type, right->type, &type);
    if (op == 'D' || type.kind == TYPE_VOID)
        type = SIMPLE_TYPE(op == 'D' ? TYPE_BIGINT : TYPE_INT);
    Exprs operands = EXPRS(expr_cast(build, left, type), expr_cast(build, right, type));
    const char *name = op == '^'   ? "xor"
                       : op == '&' ? "\"&\""
                       : op == '|' ? "\"|\""
                                   : build_text(build, "hive_%s_%s", expr_type_name(build, type),
                                                operation_name(op));
    return expr_new(build, type,
                    build_text(build, "%s(%s)", name, exprs_join(build, operands, ", ")), operands);
}

static const Expr *on_reals(Build *build, char op, const Expr *left, const Expr *right)
{
    DataType type;
    type_meet(build, MEET_IN_RESULT, left->type, right->type, &type);
    if (op == '/' || type.kind != TYPE_FLOAT)
        type = SIMPLE_TYPE(TYPE_DOUBLE);
    return expr_new(build, type,
                    build_text(build, "(%s %c %s)", expr_cast(build, left, type)->sql, op,
                               expr_cast(build, right, type)->sql),
                    EXPRS(left, right));
}

const Expr *arithmetic_binary(Build *build, const char *op, const Expr *left, const Expr *right)
{
    DataType a = left->type;
    DataType b = right->type;
    if (strchr("&|^D", *op))
        return is_integer_operand(a) && is_integer_operand(b)
                   ? on_integers(build, *op, left, right)
                   : operator_refuse(build, op, left, right);
    if (!is_operand(a) || !is_operand(b))
        return operator_refuse(build, op, left, right);
    if (is_integer_operand(a) && is_integer_operand(b) && (type_is_exact(a) || type_is_exact(b)))
        return (*op == '/' ? on_reals : on_integers)(build, *op, left, right);
    return (type_is_exact(a) && type_is_exact(b) ? on_decimals : on_reals)(build, *op, left, right);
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
        return on_integers(build, '-', expr_literal(build, type, "0"), value);
    /* The engine's parser would take -1.5 and the like for one literal, so this is a call. */
    return expr_new(build, value->type, build_text(build, "\"%s\"(%s)", op, value->sql),
                    EXPRS(value));
}
