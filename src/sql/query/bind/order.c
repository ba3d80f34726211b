#include "sql/query/bind/order.h"

#include "sql/query/bind/term.h"
#include "sql/query/expr/impala.h"

/* In Hive 4, NULL sorts as the largest value. */
SortKey order_key(const Binder *binder, const json_t *order, const Expr *value)
{
    Manner manner = binder->build.facts.manner;
    bool descends = json_text_is(order, "type", "DESCENDING");
    bool first = json_text_is(order, "null_order", "NULLS FIRST");
    bool is_stated = first || json_text_is(order, "null_order", "NULLS LAST");
    return (SortKey){value, descends,
                     is_stated ? first != descends
                               : manner.low_nulls && manner.dialect == DIALECT_HIVE};
}

static bool reads_only(const Expr *value, Exprs allowed)
{
    g_autoptr(GPtrArray) columns = expr_columns(value);
    for (guint i = 0; columns && i < columns->len; i++)
        if (!exprs_have(allowed, columns->pdata[i]))
            return false;
    return columns != NULL;
}

static const Expr *bind_key(Binder *binder, const Scope *scope, const json_t *node)
{
    const Item *item = NULL;
    if (!scope_position(binder, scope, node, &item))
        return NULL;
    return item ? item->column : term_bind(binder, scope, node);
}

static bool bind_keys(Binder *binder, const Scope *scope, const json_t *modifier, QueryNode *query)
{
    SortKey *keys = build_new(&binder->build, SortKey, parsed_count(modifier, "orders"));
    query->order = (SortKeys){keys, 0};
    for (size_t i = 0; i < parsed_count(modifier, "orders"); i++) {
        const json_t *order = parsed_at(modifier, "orders", i);
        const json_t *node = parsed_child(order, "expression");
        if (json_text_is(node, "function_name", FORM_DISTRIBUTE)) {
            if (!term_bind_all(binder, scope, parsed_child(node, "children")))
                return false;
            continue;
        }
        /* In Impala only a whole key may be an alias. */
        Scope inner = *scope;
        if (impala_rules(&binder->build) && !scope_bare_name(node) && query->kind == QUERY_SELECT &&
            !query->select.distinct && !query->select.generator)
            inner.aliases = ALIASES_LAST;
        const Expr *key = bind_key(binder, &inner, node);
        if (!key)
            return false;
        if (key->is_constant)
            continue;
        if (query->kind == QUERY_SELECT && query->select.distinct &&
            !reads_only(key, query->columns))
            return binder_fail(binder, node, ERR_INVALID,
                               "with DISTINCT, ORDER BY may use only what is selected");
        keys[query->order.count++] = order_key(binder, order, key);
    }
    if (impala_rules(&binder->build))
        query->order = impala_order(&binder->build, query->order);
    return true;
}

static bool bind_count(Binder *binder, const json_t *node, const char *word, const Expr **result)
{
    if (!node)
        return true;
    Scope scope = {.fields = binder_list(binder), .clause = word};
    const Expr *count = term_bind(binder, &scope, node);
    if (!count)
        return false;
    if (!count->is_constant || count->type.kind < TYPE_TINYINT || count->type.kind > TYPE_BIGINT ||
        (count->literal && *count->literal == '-'))
        return binder_fail(binder, node, ERR_INVALID,
                           "%s needs a whole number that is constant and not negative", word);
    *result = count;
    return true;
}

static bool bind_modifier(Binder *binder, const Scope *scope, const json_t *modifier,
                          QueryNode *query)
{
    if (json_text_is(modifier, "type", "ORDER_MODIFIER"))
        return bind_keys(binder, scope, modifier, query);
    if (json_text_is(modifier, "type", "LIMIT_MODIFIER"))
        return bind_count(binder, parsed_child(modifier, "limit"), "LIMIT", &query->limit) &&
               bind_count(binder, parsed_child(modifier, "offset"), "OFFSET", &query->offset);
    if (!json_text_is(modifier, "type", "DISTINCT_MODIFIER"))
        return binder_refuse(binder, parsed_child(modifier, "limit"), "LIMIT with a percentage");
    query->select.distinct = true;
    const json_t *target = parsed_at(modifier, "distinct_on_targets", 0);
    return !target || binder_refuse(binder, target, "DISTINCT ON");
}

bool order_bind(Binder *binder, const Scope *scope, const json_t *node, QueryNode *query)
{
    Scope sorted = *scope;
    sorted.clause = "ORDER BY";
    sorted.aliases = ALIASES_FIRST;
    for (size_t i = 0; i < parsed_count(node, "modifiers"); i++)
        if (!bind_modifier(binder, &sorted, parsed_at(node, "modifiers", i), query))
            return false;
    return true;
}

/* A typing may have put other nodes around the call. */
static const Window *window_in(const Expr *value)
{
    const Window *window =
        value->kind == EXPR_CALL && value->aggregation ? value->aggregation->over : NULL;
    for (size_t i = 0; !window && i < value->operands.count; i++)
        window = window_in(value->operands.at[i]);
    return window;
}

static void add_reducer_key(GArray *keys, SortKey key)
{
    if (!key.value->is_constant && !key.value->is_volatile && !datatype_is_nested(key.value->type))
        g_array_append_val(keys, key);
}

void order_as_reducer(Binder *binder, QueryNode *query)
{
    const Select *select = &query->select;
    if (!query->limit || query->order.count || select->distinct || select->generator ||
        binder->build.facts.manner.dialect != DIALECT_HIVE)
        return;
    GArray *keys = g_array_new(FALSE, FALSE, sizeof(SortKey));
    if (select->windows) {
        const Definition *last = select->windows->pdata[select->windows->len - 1];
        const Window *window = window_in(last->value);
        for (size_t i = 0; window && i < window->partitions.count; i++)
            add_reducer_key(keys, (SortKey){.value = window->partitions.at[i]});
        for (size_t i = 0; window && i < window->order.count; i++)
            add_reducer_key(keys, window->order.at[i]);
    }
    for (guint i = 0; !select->windows && select->groups && i < select->groups->keys->len; i++)
        add_reducer_key(keys,
                        (SortKey){.value = ((Definition *)select->groups->keys->pdata[i])->column});
    query->order.count = keys->len;
    query->order.at = build_keep(&binder->build, g_array_free(keys, FALSE));
}
