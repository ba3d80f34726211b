#include "sql/query/rewrite/exposure.h"

#include <string.h>

typedef bool Test(const Expr *expr);

static bool all_pass(Exprs exprs, Test *test)
{
    for (size_t i = 0; i < exprs.count; i++)
        if (!test(exprs.at[i]))
            return false;
    return true;
}

static bool is_literal(const Expr *expr)
{
    if (expr->kind == EXPR_RELABEL || (expr->kind == EXPR_CAST && expr->type.kind == TYPE_DATE))
        return datatype_is_text(expr->operands.at[0]->type) && is_literal(expr->operands.at[0]);
    return expr->kind == EXPR_LITERAL || expr->kind == EXPR_NULL;
}

/* Columns compared with literals, which would pass a barrier anyway. */
static bool is_plain_condition(const Expr *expr)
{
    Exprs operands = expr->operands;
    switch (expr->kind) {
    case EXPR_NOT:
    case EXPR_CONNECT:
        return all_pass(operands, is_plain_condition);
    case EXPR_COMPARE:
    case EXPR_NULL_TEST:
    case EXPR_IN:
    case EXPR_BETWEEN:
        return operands.at[0]->kind == EXPR_COLUMN && !datatype_is_nested(operands.at[0]->type) &&
               all_pass((Exprs){operands.at + 1, operands.count - 1}, is_literal);
    default:
        return false;
    }
}

static bool is_plain_aggregate(const Expr *call)
{
    static const char *const names[] = {"count", "sum", "avg", "min", "max", NULL};
    return call->aggregation && !call->aggregation->filter && g_strv_contains(names, call->text);
}

/* Numbers wrap around, or become NULL. */
static bool is_plain_value(const Expr *expr)
{
    if (expr->may_fail || datatype_is_nested(expr->type))
        return false;
    bool is_plain_step = expr->kind == EXPR_COLUMN || is_literal(expr) ||
                         (expr->kind == EXPR_ARITHMETIC && strchr("+-*", *expr->text)) ||
                         (expr->kind == EXPR_CAST && datatype_is_number(expr->type) &&
                          datatype_is_number(expr->operands.at[0]->type)) ||
                         (expr->kind == EXPR_CALL && is_plain_aggregate(expr));
    return is_plain_step && all_pass(expr->operands, is_plain_value);
}

static bool are_plain(const GPtrArray *definitions)
{
    for (guint i = 0; i < definitions->len; i++)
        if (!is_plain_value(((const Definition *)definitions->pdata[i])->value))
            return false;
    return true;
}

static bool is_plain_select(const Select *select)
{
    const Groups *groups = select->groups;
    return !select->having && !select->windows && !select->qualify && !select->generator &&
           (!select->where.value || is_plain_condition(select->where.value)) &&
           (!groups || (are_plain(groups->keys) && are_plain(groups->aggregates))) &&
           are_plain(select->items);
}

const Source *exposure_find_harmless(const QueryNode *root)
{
    if (root->kind != QUERY_SELECT || !is_plain_select(&root->select))
        return NULL;
    for (size_t i = 0; i < root->order.count; i++)
        if (!is_plain_value(root->order.at[i].value))
            return NULL;
    const Source *from = root->select.from;
    return from->kind == SOURCE_VIEW && !from->view.table->view_text && !from->view.can_fail ? from
                                                                                             : NULL;
}
