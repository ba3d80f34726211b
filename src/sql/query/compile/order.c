#include "sql/query/compile/order.h"

#include "sql/query/compile/term.h"

/* In Hive 4, NULL sorts as the largest value. */
SortKey order_key(const json_t *order, const Expr *value)
{
    bool descends = json_text_is(order, "type", "DESCENDING");
    return (SortKey){value, descends,
                     json_text_is(order, "null_order", descends ? "NULLS LAST" : "NULLS FIRST")};
}

static bool reads_only(const Expr *value, Exprs allowed)
{
    g_autoptr(GPtrArray) columns = expr_columns(value);
    for (guint i = 0; columns && i < columns->len; i++)
        if (!exprs_have(allowed, columns->pdata[i]))
            return false;
    return columns != NULL;
}

static const Expr *compile_key(Compiler *compiler, const Scope *scope, const json_t *node)
{
    const Item *item = NULL;
    if (!scope_position(compiler, scope, node, &item))
        return NULL;
    return item ? item->column : term_compile(compiler, scope, node);
}

static bool compile_keys(Compiler *compiler, const Scope *scope, const json_t *modifier,
                         QueryNode *query)
{
    SortKey *keys = build_new(&compiler->build, SortKey, tree_count(modifier, "orders"));
    query->order = (SortKeys){keys, 0};
    for (size_t i = 0; i < tree_count(modifier, "orders"); i++) {
        const json_t *order = tree_at(modifier, "orders", i);
        const json_t *node = tree_child(order, "expression");
        if (json_text_is(node, "function_name", FORM_DISTRIBUTE)) {
            if (!term_compile_all(compiler, scope, tree_child(node, "children")))
                return false;
            continue;
        }
        const Expr *key = compile_key(compiler, scope, node);
        if (!key)
            return false;
        if (key->is_constant)
            continue;
        if (query->kind == QUERY_SELECT && query->select.distinct &&
            !reads_only(key, query->columns))
            return compiler_fail(compiler, node, ERR_INVALID,
                                 "with DISTINCT, ORDER BY may use only what is selected");
        keys[query->order.count++] = order_key(order, key);
    }
    return true;
}

static bool compile_count(Compiler *compiler, const json_t *node, const char *word,
                          const Expr **result)
{
    if (!node)
        return true;
    Scope scope = {.fields = compiler_list(compiler), .clause = word};
    const Expr *count = term_compile(compiler, &scope, node);
    if (!count)
        return false;
    if (!count->is_constant || count->type.kind < TYPE_TINYINT || count->type.kind > TYPE_BIGINT ||
        (count->literal && *count->literal == '-'))
        return compiler_fail(compiler, node, ERR_INVALID,
                             "%s needs a whole number that is constant and not negative", word);
    *result = count;
    return true;
}

static bool compile_modifier(Compiler *compiler, const Scope *scope, const json_t *modifier,
                             QueryNode *query)
{
    if (json_text_is(modifier, "type", "ORDER_MODIFIER"))
        return compile_keys(compiler, scope, modifier, query);
    if (json_text_is(modifier, "type", "LIMIT_MODIFIER"))
        return compile_count(compiler, tree_child(modifier, "limit"), "LIMIT", &query->limit) &&
               compile_count(compiler, tree_child(modifier, "offset"), "OFFSET", &query->offset);
    if (!json_text_is(modifier, "type", "DISTINCT_MODIFIER"))
        return compiler_refuse(compiler, tree_child(modifier, "limit"), "LIMIT with a percentage");
    query->select.distinct = true;
    const json_t *target = tree_at(modifier, "distinct_on_targets", 0);
    return !target || compiler_refuse(compiler, target, "DISTINCT ON");
}

bool order_compile(Compiler *compiler, const Scope *scope, const json_t *node, QueryNode *query)
{
    Scope sorted = *scope;
    sorted.clause = "ORDER BY";
    sorted.aliases = ALIASES_FIRST;
    for (size_t i = 0; i < tree_count(node, "modifiers"); i++)
        if (!compile_modifier(compiler, &sorted, tree_at(node, "modifiers", i), query))
            return false;
    return true;
}
