#include "sql/query/expr/expr.h"

#include <string.h>

#define MAX_HINT_BYTES 40

Expr *expr_new(Build *build, ExprKind kind, DataType type, Exprs operands)
{
    if (!exprs_exist(operands))
        return NULL;
    Expr *expr = build_new(build, Expr, 1);
    type.spelling = build_intern(build, type.spelling);
    if (operands.count)
        operands.at =
            build_keep(build, g_memdup2(operands.at, operands.count * sizeof *operands.at));
    *expr = (Expr){.kind = kind, .type = type, .operands = operands, .is_constant = true};
    for (size_t i = 0; i < operands.count; i++) {
        expr->hash = expr->hash * 31 + operands.at[i]->hash;
        expr->is_constant &= operands.at[i]->is_constant;
        expr->is_volatile |= operands.at[i]->is_volatile;
        expr->may_fail |= operands.at[i]->may_fail;
    }
    return expr;
}

Expr *expr_with_text(Build *build, ExprKind kind, const char *text, DataType type, Exprs operands)
{
    Expr *expr = expr_new(build, kind, type, operands);
    if (expr)
        expr->text = build_intern(build, text);
    return expr;
}

const Expr *expr_column(Build *build, const char *hint, DataType type)
{
    size_t length = 0;
    while (length < MAX_HINT_BYTES && (g_ascii_isalnum(hint[length]) || hint[length] == '_'))
        length++;
    g_autofree char *plain = g_strndup(hint, length);
    Expr *expr = expr_with_text(build, EXPR_COLUMN, length ? plain : "_", type, NO_EXPRS);
    expr->hash = expr->number = build->names++;
    expr->is_constant = false;
    return expr;
}

/* It counts as constant, since the node that names it also has its value as an operand. */
const Expr *expr_variable(Build *build, DataType type)
{
    Expr *expr = expr_new(build, EXPR_VARIABLE, type, NO_EXPRS);
    expr->number = build->names++;
    return expr;
}

const Expr *expr_verbatim(Build *build, DataType type, const char *sql)
{
    Expr *expr = expr_with_text(build, EXPR_VERBATIM, sql, type, NO_EXPRS);
    expr->is_constant = false;
    return expr;
}

const Expr *expr_volatile(Build *build, ExprKind kind, DataType type)
{
    Expr *expr = expr_new(build, kind, type, NO_EXPRS);
    expr->is_constant = false;
    expr->is_volatile = true;
    return expr;
}

const Expr *expr_digits(Build *build, int64_t number)
{
    g_autofree char *digits = g_strdup_printf("%" G_GINT64_FORMAT, number);
    return expr_with_text(build, EXPR_DIGITS, digits, SIMPLE_TYPE(TYPE_BIGINT), NO_EXPRS);
}

const Expr *expr_null(Build *build, DataType type)
{
    return expr_new(build, EXPR_NULL, type, NO_EXPRS);
}

const Expr *expr_literal(Build *build, DataType type, const char *value)
{
    value =
        build_keep(build, type.kind == TYPE_BOOLEAN ? g_ascii_strup(value, -1) : g_strdup(value));
    Expr *expr = expr_new(build, EXPR_LITERAL, type, NO_EXPRS);
    expr->literal = value;
    expr->hash = g_str_hash(value);
    return expr;
}

const Expr *expr_string(Build *build, const char *value, size_t length)
{
    g_autoptr(GString) whole = g_string_new_len(value, (gssize)length);
    if (strlen(whole->str) == length)
        return expr_literal(build, SIMPLE_TYPE(TYPE_STRING), whole->str);
    Expr *expr = expr_new(build, EXPR_BYTES, SIMPLE_TYPE(TYPE_STRING), NO_EXPRS);
    expr->text = g_string_chunk_insert_len(build->strings, value, (gssize)length);
    expr->length = length;
    return expr;
}

bool exprs_exist(Exprs values)
{
    for (size_t i = 0; i < values.count; i++)
        if (!values.at[i])
            return false;
    return true;
}
