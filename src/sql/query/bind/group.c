#include "sql/query/bind/group.h"

#include <string.h>

#include "sql/query/bind/term.h"
#include "sql/query/expr/impala.h"

/* GROUPING__ID is a BIGINT with a bit for each. */
#define MAX_KEYS_IN_SETS 63
#define MAX_SETS 4096

typedef struct {
    const json_t *node; /* may be NULL */
    const Expr *input;
    const Expr *column;
    bool in_a_set;
} Key;

struct Grouping {
    GPtrArray *keys;
    GPtrArray *sets; /* as Groups has them */
    GPtrArray *aggregates;
    bool is_declared;
    const Expr *row_number; /* NULL until it is asked for */
    const Field *ungrouped; /* the first that was read */
    const json_t *ungrouped_at;
};

/* Hive refuses a position or an alias here, and Impala takes both. There an alias hides a column.
 */
static bool find_named_item(Binder *binder, const Scope *scope, const json_t *node,
                            const Item **item)
{
    const char *name = scope_bare_name(node);
    const Field *field = NULL;
    bool is_column = name && scope_find(scope->fields, name, &field);
    if (!name || (is_column && !impala_rules(&binder->build)))
        return scope_position(binder, scope, node, item);
    *item = NULL;
    for (guint i = 0; i < scope->items->len && !*item; i++) {
        const Item *each = scope->items->pdata[i];
        if (strcmp(each->name, name) == 0 && (!is_column || parsed_name_of(each->node, "alias")))
            *item = each;
    }
    return true;
}

static Key *add_key(Binder *binder, Grouping *grouping, const Scope *scope, const json_t *node)
{
    const Item *item = NULL;
    if (!find_named_item(binder, scope, node, &item))
        return NULL;
    node = item ? item->node : node;
    const Expr *input = item && item->source ? item->source->value : term_bind(binder, scope, node);
    if (!input)
        return NULL;
    for (guint i = 0; i < grouping->keys->len; i++) {
        Key *key = grouping->keys->pdata[i];
        if (key->input == input ||
            (node && key->node && !input->literal && scope_same(binder, scope, key->node, node)))
            return key;
    }
    Key *key = build_new(&binder->build, Key, 1);
    *key = (Key){node, input, expr_column(&binder->build, "key", input->type), false};
    g_ptr_array_add(grouping->keys, key);
    return key;
}

/* `written` has the key, or NULL, for each of the parser's expressions. Hive drops equal sets. */
static void add_sets(Binder *binder, Grouping *grouping, const json_t *select,
                     const GPtrArray *written)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < parsed_count(select, "group_sets"); i++) {
        const json_t *set = parsed_at(select, "group_sets", i);
        GPtrArray *columns = binder_list(binder);
        uint64_t members = 0;
        for (guint k = 0; k < grouping->keys->len; k++) {
            Key *key = grouping->keys->pdata[k];
            bool is_member = false;
            for (size_t j = 0; j < json_array_size(set); j++)
                is_member |= written->pdata[json_integer_value(json_array_get(set, j))] == key;
            if (is_member)
                g_ptr_array_add(columns, (Expr *)key->column);
            key->in_a_set |= is_member;
            members = members << 1 | is_member;
        }
        if (g_hash_table_add(seen, build_copy(&binder->build, members)))
            g_ptr_array_add(grouping->sets, columns);
    }
}

static bool add_keys(Binder *binder, Grouping *grouping, const Scope *scope, const json_t *select)
{
    GPtrArray *written = binder_list(binder);
    bool has_sets = parsed_count(select, "group_sets") > 1;
    for (size_t i = 0; i < parsed_count(select, "group_expressions"); i++) {
        const json_t *node = parsed_at(select, "group_expressions", i);
        bool is_list = json_text_is(node, "function_name", FORM_KEYS);
        for (size_t j = 0; is_list && j < parsed_count(node, "children"); j++)
            if (!add_key(binder, grouping, scope, parsed_at(node, "children", j)))
                return false;
        g_ptr_array_add(written, is_list ? NULL : add_key(binder, grouping, scope, node));
        if (!is_list && !written->pdata[i])
            return false;
        has_sets |= is_list;
    }
    if (!has_sets)
        return true;
    if (grouping->keys->len > MAX_KEYS_IN_SETS || parsed_count(select, "group_sets") > MAX_SETS)
        return binder_fail(binder, parsed_at(select, "group_expressions", 0), ERR_LIMIT,
                           "there may be at most %d grouping sets, over %d keys", MAX_SETS,
                           MAX_KEYS_IN_SETS);
    add_sets(binder, grouping, select, written);
    return true;
}

Grouping *grouping_new(Binder *binder, const Scope *scope, const json_t *select)
{
    if (!json_text_is(select, "aggregate_handling", "STANDARD_HANDLING"))
        return binder_refuse(binder, NULL, "GROUP BY ALL");
    Grouping *grouping = build_new(&binder->build, Grouping, 1);
    *grouping = (Grouping){
        .keys = binder_list(binder),
        .sets = binder_list(binder),
        .aggregates = binder_list(binder),
        .is_declared = parsed_count(select, "group_sets") || parsed_child(select, "having"),
    };
    Scope before = *scope;
    before.clause = "GROUP BY";
    return add_keys(binder, grouping, &before, select) ? grouping : NULL;
}

bool grouping_is_used(const Grouping *grouping)
{
    return grouping->is_declared || grouping->aggregates->len;
}

const Expr *grouping_match(const Binder *binder, const Scope *scope, const json_t *node)
{
    const Piece *literal = binder_literal(binder, node);
    /* A column is matched once it is resolved, as it may be an alias. A number may be an option. */
    bool may_repeat = !scope_bare_name(node) && (!literal || literal->kind != PIECE_NUMBER);
    for (guint i = 0; i < scope->grouping->keys->len; i++) {
        const Key *key = scope->grouping->keys->pdata[i];
        /* A constant stays one, unless it can be rolled up. */
        bool varies = !key->input->is_constant || scope->grouping->sets->len;
        if (key->node == node ||
            (key->node && may_repeat && varies && scope_same(binder, scope, key->node, node)))
            return key->column;
    }
    return NULL;
}

static const Key *key_of(const Grouping *grouping, const Expr *value)
{
    for (guint i = 0; i < grouping->keys->len; i++) {
        const Key *key = grouping->keys->pdata[i];
        if (key->input == value || key->column == value)
            return key;
    }
    return NULL;
}

const Expr *grouping_read(Grouping *grouping, const Field *field, const json_t *node)
{
    const Key *key = key_of(grouping, field->value);
    if (!key && !grouping->ungrouped) {
        grouping->ungrouped = field;
        grouping->ungrouped_at = node;
    }
    return key ? key->column : field->value;
}

bool grouping_hides(const Grouping *grouping, const Field *field)
{
    return grouping && grouping_is_used(grouping) && !key_of(grouping, field->value);
}

const Expr *grouping_aggregate(Binder *binder, Grouping *grouping, const char *name,
                               const Expr *value)
{
    return scope_lift(binder, grouping->aggregates, name, value);
}

const Expr *grouping_number_rows(Binder *binder, Grouping *grouping)
{
    if (grouping->row_number)
        return grouping->row_number;
    for (guint i = 0; i < binder->result->scans->len; i++)
        ((Scan *)binder->result->scans->pdata[i])->largest_first = true;
    grouping->row_number = expr_column(&binder->build, "row", SIMPLE_TYPE(TYPE_BIGINT));
    return grouping->row_number;
}

const Expr *grouping_id(Binder *binder, Grouping *grouping, const GPtrArray *keys)
{
    Build *build = &binder->build;
    guint count = keys ? keys->len : grouping->keys->len;
    if (!count || count > MAX_KEYS_IN_SETS)
        return binder_fail(binder, NULL, ERR_INVALID, "%s needs 1 to %d keys of a GROUP BY",
                           keys ? "grouping" : "GROUPING__ID", MAX_KEYS_IN_SETS);
    g_autoptr(GPtrArray) bits = g_ptr_array_new();
    for (guint i = 0; i < count; i++) {
        const Key *key = keys ? key_of(grouping, keys->pdata[i]) : grouping->keys->pdata[i];
        if (!key)
            return binder_fail(binder, NULL, ERR_INVALID,
                               "each argument of grouping must be a key of the GROUP BY");
        if (grouping->sets->len)
            g_ptr_array_add(
                bits,
                (Expr *)(key->in_a_set ? key->column : expr_null(build, SIMPLE_TYPE(TYPE_VOID))));
    }
    return grouping_aggregate(
        binder, grouping, "grouping",
        expr_new(build, EXPR_GROUPING, SIMPLE_TYPE(TYPE_BIGINT), exprs_of(bits)));
}

const Groups *grouping_finish(Binder *binder, const Grouping *grouping)
{
    if (grouping->ungrouped)
        return binder_fail(binder, grouping->ungrouped_at, ERR_INVALID,
                           "Expression not in GROUP BY key: column \"%s\" must be grouped, or "
                           "stand in an aggregate",
                           grouping->ungrouped->name);
    Groups groups = {binder_list(binder), grouping->sets, grouping->aggregates,
                     grouping->row_number};
    for (guint i = 0; i < grouping->keys->len; i++) {
        const Key *key = grouping->keys->pdata[i];
        binder_define(binder, groups.keys, key->input, key->column);
    }
    return build_copy(&binder->build, groups);
}
