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

/* Numbers wrap around, or become NULL. */
static bool is_plain_value(const Expr *expr)
{
    if (expr->may_fail || datatype_is_nested(expr->type))
        return false;
    bool is_plain_step = expr->kind == EXPR_COLUMN || is_literal(expr) ||
                         (expr->kind == EXPR_ARITHMETIC && strchr("+-*", *expr->text)) ||
                         (expr->kind == EXPR_CAST && datatype_is_number(expr->type) &&
                          datatype_is_number(expr->operands.at[0]->type));
    return is_plain_step && all_pass(expr->operands, is_plain_value);
}

static bool is_number(const Expr *expr)
{
    return datatype_is_number(expr->type);
}

/* Whatever stands around an aggregate meets only its result. A helper has no name. */
static bool is_plain_total(const Expr *expr)
{
    static const char *const names[] = {"count", "sum", "avg", "min", "max", NULL};
    if (expr->kind != EXPR_CALL || !expr->aggregation)
        return all_pass(expr->operands, is_plain_total);
    return !expr->aggregation->filter && all_pass(expr->operands, is_plain_value) &&
           (expr->text ? g_strv_contains(names, expr->text) : all_pass(expr->operands, is_number));
}

static bool all_defined_pass(const GPtrArray *definitions, Test *test)
{
    for (guint i = 0; i < definitions->len; i++)
        if (!test(((const Definition *)definitions->pdata[i])->value))
            return false;
    return true;
}

/* The steps after a grouping meet only groups of rows that are shown. */
static bool is_plain_select(const QueryNode *query)
{
    const Select *select = &query->select;
    if (select->having || select->windows || select->qualify || select->generator ||
        (query->subqueries && query->subqueries->len) ||
        (select->where.value && !is_plain_condition(select->where.value)))
        return false;
    if (select->groups)
        return all_defined_pass(select->groups->keys, is_plain_value) &&
               all_defined_pass(select->groups->aggregates, is_plain_total);
    for (size_t i = 0; i < query->order.count; i++)
        if (!is_plain_value(query->order.at[i].value))
            return false;
    return all_defined_pass(select->items, is_plain_value);
}

const Source *exposure_find_harmless(const QueryNode *root)
{
    if (root->kind != QUERY_SELECT || !is_plain_select(root))
        return NULL;
    const Source *from = root->select.from;
    return from->kind == SOURCE_VIEW && !from->view.table->view_text && !from->view.can_fail ? from
                                                                                             : NULL;
}
