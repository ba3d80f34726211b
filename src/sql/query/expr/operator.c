#include "sql/query/expr/operator.h"

#include <string.h>

#include "base/error.h"
#include "sql/query/expr/impala.h"

#define MAX_CHAR_LENGTH 255
#define MAX_VARCHAR_LENGTH 65535

const Expr *operator_refuse(Build *build, const char *op, const Expr *left, const Expr *right)
{
    error_set(build->error, ERR_INVALID, "%s does not take %s%s%s", op,
              left ? expr_type_name(build, left->type) : "", left ? " and " : "",
              expr_type_name(build, right->type));
    return NULL;
}

static DataType joined_type(DataType a, DataType b)
{
    int length = a.precision + b.precision;
    if (a.kind == TYPE_BINARY && b.kind == TYPE_BINARY)
        return a;
    if (!datatype_is_text(a) || !datatype_is_text(b) || !a.precision || !b.precision)
        return SIMPLE_TYPE(TYPE_STRING);
    TypeKind kind = a.kind == b.kind ? a.kind : TYPE_VARCHAR;
    bool fits = length <= (kind == TYPE_CHAR ? MAX_CHAR_LENGTH : MAX_VARCHAR_LENGTH);
    return fits ? (DataType){.kind = kind, .precision = length} : SIMPLE_TYPE(TYPE_STRING);
}

static const Expr *join_texts(Build *build, const Expr *left, const Expr *right)
{
    if (datatype_is_nested(left->type) || datatype_is_nested(right->type))
        return operator_refuse(build, "||", left, right);
    DataType type = joined_type(left->type, right->type);
    DataType part = type.kind == TYPE_BINARY ? type : SIMPLE_TYPE(TYPE_STRING);
    Exprs parts = EXPRS(expr_cast(build, left, part), expr_cast(build, right, part));
    return expr_new(build, EXPR_CONCAT, type, parts);
}

static bool is_temporal(const Expr *value)
{
    return datatype_is_time(value->type) || datatype_is_interval(value->type);
}

const Expr *expr_binary(Build *build, const char *op, const Expr *left, const Expr *right)
{
    if (!left || !right)
        return NULL;
    if (impala_rules(build))
        return impala_binary(build, op, left, right);
    if (strchr("=<>", *op))
        return compare_binary(build, op, left, right);
    if (strcmp(op, "||") == 0)
        return join_texts(build, left, right);
    if (strchr("+-", *op) && (is_temporal(left) || is_temporal(right)))
        return temporal_binary(build, op, left, right);
    return arithmetic_binary(build, op, left, right);
}

const Expr *expr_unary(Build *build, const char *op, const Expr *value)
{
    if (!value)
        return NULL;
    if (g_str_has_prefix(op, "IS "))
        return expr_with_text(build, EXPR_NULL_TEST, op, SIMPLE_TYPE(TYPE_BOOLEAN), EXPRS(value));
    if (*op == '-' && impala_rules(build))
        return impala_negate(build, value);
    if (strcmp(op, "NOT") != 0)
        return arithmetic_unary(build, op, value);
    return expr_new(build, EXPR_NOT, SIMPLE_TYPE(TYPE_BOOLEAN),
                    EXPRS(expr_condition(build, value)));
}
