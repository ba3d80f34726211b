#include "sql/query/bind/subquery.h"

#include "sql/query/bind/operator.h"
#include "sql/query/bind/query.h"
#include "sql/query/bind/term.h"
#include "sql/query/expr/impala.h"

/* Which rows of its subquery an IN with several columns looks for. */
typedef enum {
    ROWS_EQUAL,
    ROWS_WITH_NULL, /* those that might be equal but for a NULL of their own */
    ROWS_FOR_NULL,  /* and those that might be but for a NULL on the left */
} Sought;

static Expr *value_of(Binder *binder, ExprKind kind, QueryNode *query, Exprs operands)
{
    DataType type = kind == EXPR_SCALAR ? query->columns.at[0]->type : SIMPLE_TYPE(TYPE_BOOLEAN);
    Expr *value = expr_new(&binder->build, kind, type, operands);
    value->query = query;
    value->is_constant = false;
    g_ptr_array_add(binder->subqueries, query);
    return value;
}

static QueryNode *bind_query(Binder *binder, const Scope *scope, const json_t *node)
{
    const Relation *query =
        query_bind(binder, scope, parsed_child(parsed_child(node, "subquery"), "node"));
    return query ? query->query : NULL;
}

/* IN, and a comparison with ANY. The parser has turned ALL into NOT and ANY. */
static const Expr *bind_any(Binder *binder, const Scope *scope, const json_t *node,
                            QueryNode *query)
{
    Build *build = &binder->build;
    const Expr *column = query->columns.at[0];
    const Expr *left = term_bind(binder, scope, parsed_child(node, "child"));
    const Expr *right = column;
    if (!left || !expr_make_comparable(build, &left, &right))
        return NULL;
    const char *op = operator_comparison(json_text_of(node, "comparison_type"));
    /* In Impala a NaN equals nothing, so it might as well not be among the rows. */
    const Expr *is_number =
        impala_rules(build) && *op == '=' ? impala_is_number(build, right) : NULL;
    if (is_number || expr_unlabelled(right) != column)
        query = binder_select(binder, binder_subquery(binder, query), EXPRS(right));
    if (is_number)
        query->select.where.value =
            expr_connect(build, "OR", EXPRS(is_number, expr_unary(build, "IS NULL", right)));
    Expr *value = value_of(binder, EXPR_ANY, query, EXPRS(left));
    value->text = op;
    return value;
}

/* Whether the query has such a row. Each kind is a join of its own, so that the first can hash. */
static const Expr *find_rows(Binder *binder, Exprs row, QueryNode *query, Sought sought)
{
    Build *build = &binder->build;
    if (!query)
        return NULL;
    const Expr **equal = build_new(build, const Expr *, row.count);
    const Expr **nulls = build_new(build, const Expr *, row.count);
    for (size_t i = 0; i < row.count; i++) {
        const Expr *left = row.at[i], *right = query->columns.at[i];
        if (!expr_make_comparable(build, &left, &right))
            return NULL;
        equal[i] = expr_binary(build, "=", left, right);
        nulls[i] = expr_unary(build, "IS NULL", sought == ROWS_FOR_NULL ? left : right);
    }
    const Expr *test = expr_connect(build, "AND", (Exprs){equal, row.count});
    if (sought != ROWS_EQUAL)
        test = expr_connect(build, "AND",
                            EXPRS(expr_connect(build, "OR", (Exprs){nulls, row.count}),
                                  expr_unary(build, "IS NULL", test)));
    QueryNode *found =
        binder_select(binder, binder_subquery(binder, query), EXPRS(query->columns.at[0]));
    found->select.where.value = test;
    return test ? value_of(binder, EXPR_EXISTS, found, NO_EXPRS) : NULL;
}

static const Expr *bind_row_in(Binder *binder, const Scope *scope, const json_t *node,
                               QueryNode *query, bool is_filter)
{
    Build *build = &binder->build;
    if (!json_text_is(node, "comparison_type", "COMPARE_EQUAL"))
        return binder_refuse(binder, node, "ANY or ALL with several columns");
    const GPtrArray *values =
        term_bind_all(binder, scope, parsed_child(parsed_child(node, "child"), "children"));
    if (!values)
        return NULL;
    Exprs row = exprs_of(values);
    if (row.count != query->columns.count)
        return binder_fail(binder, node, ERR_INVALID,
                           "this subquery must have %zu columns, and it has %zu", row.count,
                           query->columns.count);
    for (size_t i = 0; i < row.count; i++)
        if (row.at[i]->is_volatile)
            return binder_refuse(binder, node, "a random value before IN with several columns");
    const Expr *found = find_rows(binder, row, query, ROWS_EQUAL);
    if (!found || is_filter)
        return found;
    const Expr *theirs = find_rows(binder, row, bind_query(binder, scope, node), ROWS_WITH_NULL);
    const Expr *ours =
        theirs ? find_rows(binder, row, bind_query(binder, scope, node), ROWS_FOR_NULL) : NULL;
    if (!ours)
        return NULL;
    const Expr *doubt = expr_connect(build, "OR", EXPRS(theirs, ours));
    const Expr *unknown = expr_null(build, SIMPLE_TYPE(TYPE_BOOLEAN));
    return expr_connect(build, "OR",
                        EXPRS(found, expr_connect(build, "AND", EXPRS(doubt, unknown))));
}

static const Expr *bind(Binder *binder, const Scope *scope, const json_t *node, bool is_filter)
{
    size_t terms = binder->terms;
    QueryNode *query = bind_query(binder, scope, node);
    if (!query)
        return NULL;
    if (json_text_is(node, "subquery_type", "EXISTS"))
        return value_of(binder, EXPR_EXISTS, query, NO_EXPRS);
    if (query->columns.count > 1 && operator_is_row(parsed_child(node, "child")))
        return bind_row_in(binder, scope, node, query, is_filter);
    if (query->columns.count != 1)
        return binder_fail(binder, node, ERR_INVALID,
                           "this subquery must have one column, and it has %zu",
                           query->columns.count);
    if (json_text_is(node, "subquery_type", "ANY"))
        return bind_any(binder, scope, node, query);
    /* Measured: planning takes twice as long for each scalar subquery in another. */
    if (!binder_charge(binder, binder->terms - terms))
        return NULL;
    return value_of(binder, EXPR_SCALAR, query, NO_EXPRS);
}

const Expr *subquery_bind(Binder *binder, const Scope *scope, const json_t *node)
{
    return bind(binder, scope, node, false);
}

const Expr *subquery_bind_filter(Binder *binder, const Scope *scope, const json_t *node)
{
    return bind(binder, scope, node, true);
}
