#include "sql/query/bind/hypothetical.h"

#include "sql/query/bind/group.h"
#include "sql/query/bind/order.h"
#include "sql/query/bind/term.h"
#include "sql/query/function/call.h"

#define MAX_KEYS 64

bool hypothetical_is_named(const char *name)
{
    static const char *const names[] = {"rank", "dense_rank", "percent_rank", "cume_dist", NULL};
    return g_strv_contains(names, name);
}

/* True if a row's key sorts before the value. */
static const Expr *precedes(Build *build, SortKey key, const Expr *value)
{
    bool nulls_lead = key.low_nulls != key.descends;
    const Expr *by_null =
        expr_connect(build, "AND",
                     EXPRS(expr_unary(build, "IS NULL", nulls_lead ? key.value : value),
                           expr_unary(build, "IS NOT NULL", nulls_lead ? value : key.value)));
    const Expr *by_value = expr_binary(build, key.descends ? ">" : "<", key.value, value);
    return by_value ? expr_connect(build, "OR", EXPRS(by_value, by_null)) : NULL;
}

/* The condition that a row comes before the one more, or else ties with it if ties count. */
static const Expr *bind_earlier(Binder *binder, const Scope *rows, const json_t *node,
                                bool ties_count, GPtrArray *keys)
{
    Build *build = &binder->build;
    const json_t *orders = parsed_child(parsed_child(node, "order_bys"), "orders");
    size_t count = json_array_size(orders);
    if (count != parsed_count(node, "children") || count > MAX_KEYS)
        return binder_fail(binder, node, ERR_INVALID,
                           "WITHIN GROUP needs a key for each argument, and at most %d", MAX_KEYS);
    const Expr *earlier =
        expr_literal(build, SIMPLE_TYPE(TYPE_BOOLEAN), ties_count ? "true" : "false");
    for (size_t i = count; earlier && i-- > 0;) {
        const json_t *order = json_array_get(orders, i);
        const Expr *value = term_bind(binder, rows, parsed_at(node, "children", i));
        const Expr *key = value ? term_bind(binder, rows, parsed_child(order, "expression")) : NULL;
        const Expr *before = key ? precedes(build, order_key(binder, order, key), value) : NULL;
        if (!before)
            return NULL;
        if (!value->is_constant || key->is_volatile)
            return binder_refuse(binder, node,
                                 "WITHIN GROUP with an argument that varies, or a random key,");
        const Expr *ties = expr_binary(build, "<=>", key, value);
        earlier = expr_connect(build, "OR",
                               EXPRS(before, expr_connect(build, "AND", EXPRS(ties, earlier))));
        g_ptr_array_add(keys, (Expr *)key);
    }
    return earlier;
}

static const Expr *count_rows(Binder *binder, Grouping *grouping, Call call)
{
    call.name = "count";
    return grouping_aggregate(binder, grouping, call.name, function_call(&binder->build, &call));
}

const Expr *hypothetical_bind(Binder *binder, const Scope *rows, Grouping *grouping,
                              const char *name, const json_t *node)
{
    Build *build = &binder->build;
    if (json_flag_of(node, "distinct") || parsed_child(node, "filter"))
        return binder_refuse(binder, node, "a rank with DISTINCT or FILTER");
    bool is_share = g_str_equal(name, "cume_dist");
    GPtrArray *keys = binder_list(binder);
    Call call = {.filter = bind_earlier(binder, rows, node, is_share, keys),
                 .distinct = g_str_equal(name, "dense_rank")};
    if (!call.filter)
        return NULL;
    const Expr *row =
        call.distinct ? function_call(build, &(Call){.name = "struct", .arguments = exprs_of(keys)})
                      : NULL;
    if (call.distinct)
        call.arguments = (Exprs){&row, 1};
    const Expr *earlier = count_rows(binder, grouping, call);
    const Expr *one = expr_number(build, "1");
    const Expr *rank = earlier ? expr_binary(build, "+", earlier, one) : NULL;
    if (!rank || (!is_share && !g_str_equal(name, "percent_rank")))
        return rank;
    const Expr *all =
        expr_cast(build, count_rows(binder, grouping, (Call){0}), SIMPLE_TYPE(TYPE_DOUBLE));
    return is_share ? expr_binary(build, "/", rank, expr_binary(build, "+", all, one))
                    : expr_binary(build, "/", earlier, all);
}
