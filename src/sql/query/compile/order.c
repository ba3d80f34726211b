#include "sql/query/compile/order.h"

#include "sql/query/compile/filter.h"
#include "sql/query/compile/term.h"
#include "sql/query/function/ordering.h"

/* In Hive 4, NULL sorts as the largest value. */
const char *order_print(Compiler *compiler, const json_t *order, const Expr *key)
{
    bool descends = json_text_is(order, "type", "DESCENDING");
    bool low_nulls = json_text_is(order, "null_order", descends ? "NULLS LAST" : "NULLS FIRST");
    const char *sql = low_nulls && datatype_is_nested(key->type)
                          ? ordering_key(&compiler->build, key->type, key->sql)
                          : key->sql;
    return build_text(&compiler->build, "%s%s NULLS %s", sql, descends ? " DESC" : "",
                      descends == low_nulls ? "LAST" : "FIRST");
}

static const Expr *compile_key(Compiler *compiler, const Scope *scope, const json_t *node)
{
    const Item *item = NULL;
    if (!scope_position(compiler, scope, node, &item))
        return NULL;
    return item ? item->column : term_compile(compiler, scope, node);
}

static bool compile_keys(Compiler *compiler, const Scope *scope, const json_t *modifier,
                         Ordering *ordering)
{
    GPtrArray *columns = compiler_list(compiler);
    GPtrArray *keys = compiler_list(compiler);
    for (guint i = 0; i < scope->items->len; i++)
        g_ptr_array_add(columns, (Expr *)((Item *)scope->items->pdata[i])->column);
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
        if (ordering->distinct && !filter_reads_only(key, columns))
            return compiler_fail(compiler, node, ERR_INVALID,
                                 "with DISTINCT, ORDER BY may use only what is selected");
        ordering->has_other_keys |=
            !g_ptr_array_find(columns, key, NULL) || datatype_is_nested(key->type);
        g_ptr_array_add(keys, (char *)order_print(compiler, order, key));
    }
    if (keys->len)
        ordering->sql = build_text(&compiler->build, " ORDER BY %s", compiler_join(compiler, keys));
    return true;
}

static bool compile_count(Compiler *compiler, const json_t *node, const char *word,
                          Ordering *ordering)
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
    ordering->is_limited = true;
    ordering->sql = build_text(&compiler->build, "%s %s %s", ordering->sql, word,
                               count->literal ? count->literal : count->sql);
    return true;
}

static bool compile_modifier(Compiler *compiler, const Scope *scope, const json_t *modifier,
                             Ordering *ordering)
{
    if (json_text_is(modifier, "type", "ORDER_MODIFIER"))
        return compile_keys(compiler, scope, modifier, ordering);
    if (json_text_is(modifier, "type", "LIMIT_MODIFIER"))
        return compile_count(compiler, tree_child(modifier, "limit"), "LIMIT", ordering) &&
               compile_count(compiler, tree_child(modifier, "offset"), "OFFSET", ordering);
    if (!json_text_is(modifier, "type", "DISTINCT_MODIFIER"))
        return compiler_refuse(compiler, tree_child(modifier, "limit"), "LIMIT with a percentage");
    ordering->distinct = true;
    const json_t *target = tree_at(modifier, "distinct_on_targets", 0);
    return !target || compiler_refuse(compiler, target, "DISTINCT ON");
}

bool order_compile(Compiler *compiler, const Scope *scope, const json_t *query, Ordering *ordering)
{
    Scope sorted = *scope;
    sorted.clause = "ORDER BY";
    sorted.aliases = ALIASES_FIRST;
    *ordering = (Ordering){.sql = ""};
    for (size_t i = 0; i < tree_count(query, "modifiers"); i++)
        if (!compile_modifier(compiler, &sorted, tree_at(query, "modifiers", i), ordering))
            return false;
    return true;
}
