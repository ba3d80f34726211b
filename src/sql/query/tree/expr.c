/* Operands are shared, so each walk remembers where it has been, or it could take forever. */
#include "sql/query/tree/expr.h"

#include "sql/query/tree/function.h"
#include <string.h>

const Expr *expr_unlabelled(const Expr *expr)
{
    while (expr->kind == EXPR_RELABEL)
        expr = expr->operands.at[0];
    return expr;
}

const char *expr_written_literal(const Expr *expr)
{
    return (expr->kind == EXPR_EXACT_CAST ? expr->operands.at[0] : expr)->literal;
}

bool expr_written_integer(const Expr *expr, int *value)
{
    const char *literal = expr_written_literal(expr);
    gint64 number = 0;
    if (!literal || !g_ascii_string_to_signed(literal, 10, -G_MAXINT, G_MAXINT, &number, NULL))
        return false;
    *value = (int)number;
    return true;
}

static bool is_subquery(const Expr *expr)
{
    return expr->kind == EXPR_SCALAR || expr->kind == EXPR_EXISTS || expr->kind == EXPR_ANY;
}

/* `twins` leads from a node to the last one that was found equal to it. It is made on demand. */
static bool equal(GHashTable **twins, const Expr *a, const Expr *b);

static bool all_equal(GHashTable **twins, Exprs a, Exprs b)
{
    bool all = a.count == b.count;
    for (size_t i = 0; all && i < a.count; i++)
        all = equal(twins, a.at[i], b.at[i]);
    return all;
}

static bool bounds_equal(Bound a, Bound b)
{
    return a.kind == b.kind && a.follows == b.follows && a.offset == b.offset;
}

static bool windows_equal(GHashTable **twins, const Window *a, const Window *b)
{
    if (!a || !b)
        return a == b;
    bool all = a->by_range == b->by_range && bounds_equal(a->start, b->start) &&
               bounds_equal(a->end, b->end) && a->order.count == b->order.count &&
               all_equal(twins, a->partitions, b->partitions);
    for (size_t i = 0; all && i < a->order.count; i++) {
        SortKey first = a->order.at[i], second = b->order.at[i];
        all = first.descends == second.descends && first.low_nulls == second.low_nulls &&
              equal(twins, first.value, second.value);
    }
    return all;
}

static bool aggregations_equal(GHashTable **twins, const Aggregation *a, const Aggregation *b)
{
    if (!a || !b)
        return a == b;
    return a->distinct == b->distinct && a->ignore_nulls == b->ignore_nulls &&
           a->descending == b->descending && equal(twins, a->filter, b->filter) &&
           windows_equal(twins, a->over, b->over);
}

/* Rows with one definition are synonyms. A row without a template goes by the call's name. */
static bool calls_equal(GHashTable **twins, const Expr *a, const Expr *b)
{
    const Function *first = a->function, *second = b->function;
    bool are_synonyms = first->sql
                            ? first->form == second->form && !g_strcmp0(first->sql, second->sql)
                            : first == second && !g_strcmp0(a->text, b->text);
    return are_synonyms && aggregations_equal(twins, a->aggregation, b->aggregation);
}

static bool equal(GHashTable **twins, const Expr *a, const Expr *b)
{
    if (!a || !b)
        return a == b;
    a = expr_unlabelled(a);
    b = expr_unlabelled(b);
    if (a == b || (*twins && g_hash_table_lookup(*twins, a) == b))
        return true;
    if (a->kind != b->kind || a->kind == EXPR_COLUMN || a->kind == EXPR_VARIABLE ||
        is_subquery(a) || !datatype_equal(a->type, b->type) || g_strcmp0(a->literal, b->literal))
        return false;
    if (a->kind == EXPR_BYTES)
        return a->length == b->length && memcmp(a->text, b->text, a->length) == 0;
    bool is_alike = a->kind == EXPR_CALL ? calls_equal(twins, a, b) : !g_strcmp0(a->text, b->text);
    if (!is_alike || !all_equal(twins, a->operands, b->operands))
        return false;
    if (!*twins)
        *twins = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(*twins, (Expr *)a, (Expr *)b);
    return true;
}

bool expr_equal(const Expr *a, const Expr *b)
{
    g_autoptr(GHashTable) twins = NULL;
    return a->hash == b->hash && datatype_equal(a->type, b->type) && equal(&twins, a, b);
}

static bool add_columns(GHashTable *seen, const Expr *expr, GPtrArray *columns)
{
    if (!g_hash_table_add(seen, (Expr *)expr))
        return true;
    if (expr->kind == EXPR_COLUMN)
        g_ptr_array_add(columns, (Expr *)expr);
    for (size_t i = 0; i < expr->operands.count; i++)
        if (!add_columns(seen, expr->operands.at[i], columns))
            return false;
    return !is_subquery(expr);
}

GPtrArray *expr_columns(const Expr *expr)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    return add_columns(seen, expr, columns) ? g_steal_pointer(&columns) : NULL;
}

Exprs exprs_of(const GPtrArray *list)
{
    return (Exprs){(const Expr *const *)list->pdata, list->len};
}

bool exprs_have(Exprs list, const Expr *expr)
{
    for (size_t i = 0; i < list.count; i++)
        if (list.at[i] == expr)
            return true;
    return false;
}

bool window_has_range_offset(const Window *window)
{
    return window->by_range &&
           (window->start.kind == BOUND_OFFSET || window->end.kind == BOUND_OFFSET);
}

bool exprs_are_plain(Exprs exprs)
{
    for (size_t i = 0; i < exprs.count; i++) {
        const Expr *value = exprs.at[i];
        if (value->kind != EXPR_LITERAL ||
            !(datatype_is_integer(value->type) || datatype_is_text(value->type)))
            return false;
    }
    return true;
}
