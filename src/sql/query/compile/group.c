#include "sql/query/compile/group.h"

#include <string.h>

#include "sql/query/compile/term.h"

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
    GPtrArray *sets; /* each in the engine's SQL; empty for a plain GROUP BY */
    GPtrArray *aggregates;
    bool is_declared;
    const Expr *row_number; /* NULL until it is asked for */
    const Field *ungrouped; /* the first that was read */
    const json_t *ungrouped_at;
};

/* Hive refuses a position or an alias here, and Impala takes both. */
static bool find_named_item(Compiler *compiler, const Scope *scope, const json_t *node,
                            const Item **item)
{
    const char *name = scope_bare_name(node);
    const Field *field = NULL;
    if (!name || scope_find(scope->fields, name, &field))
        return scope_position(compiler, scope, node, item);
    *item = NULL;
    for (guint i = 0; i < scope->items->len && !*item; i++)
        if (strcmp(((Item *)scope->items->pdata[i])->name, name) == 0)
            *item = scope->items->pdata[i];
    return true;
}

static Key *add_key(Compiler *compiler, Grouping *grouping, const Scope *scope, const json_t *node)
{
    const Item *item = NULL;
    if (!find_named_item(compiler, scope, node, &item))
        return NULL;
    node = item ? item->node : node;
    const Expr *input =
        item && item->source ? item->source->value : term_compile(compiler, scope, node);
    if (!input)
        return NULL;
    for (guint i = 0; i < grouping->keys->len; i++) {
        Key *key = grouping->keys->pdata[i];
        if (key->input == input ||
            (node && key->node && !input->literal && scope_same(compiler, scope, key->node, node)))
            return key;
    }
    Key *key = build_new(&compiler->build, Key, 1);
    *key = (Key){node, input, compiler_column(compiler, "key", input->type), false};
    g_ptr_array_add(grouping->keys, key);
    return key;
}

/* `written` has the key, or NULL, for each of the parser's expressions. Hive drops equal sets. */
static void add_sets(Compiler *compiler, Grouping *grouping, const json_t *select,
                     const GPtrArray *written)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < tree_count(select, "group_sets"); i++) {
        const json_t *set = tree_at(select, "group_sets", i);
        g_autoptr(GPtrArray) columns = g_ptr_array_new();
        for (guint k = 0; k < grouping->keys->len; k++) {
            Key *key = grouping->keys->pdata[k];
            bool is_member = false;
            for (size_t j = 0; j < json_array_size(set); j++)
                is_member |= written->pdata[json_integer_value(json_array_get(set, j))] == key;
            if (is_member)
                g_ptr_array_add(columns, (char *)key->column->sql);
            key->in_a_set |= is_member;
        }
        const char *sql = build_text(&compiler->build, "(%s)", compiler_join(compiler, columns));
        if (g_hash_table_add(seen, (char *)sql))
            g_ptr_array_add(grouping->sets, (char *)sql);
    }
}

static bool add_keys(Compiler *compiler, Grouping *grouping, const Scope *scope,
                     const json_t *select)
{
    GPtrArray *written = compiler_list(compiler);
    bool has_sets = tree_count(select, "group_sets") > 1;
    for (size_t i = 0; i < tree_count(select, "group_expressions"); i++) {
        const json_t *node = tree_at(select, "group_expressions", i);
        bool is_list = json_text_is(node, "function_name", FORM_KEYS);
        for (size_t j = 0; is_list && j < tree_count(node, "children"); j++)
            if (!add_key(compiler, grouping, scope, tree_at(node, "children", j)))
                return false;
        g_ptr_array_add(written, is_list ? NULL : add_key(compiler, grouping, scope, node));
        if (!is_list && !written->pdata[i])
            return false;
        has_sets |= is_list;
    }
    if (!has_sets)
        return true;
    if (grouping->keys->len > MAX_KEYS_IN_SETS || tree_count(select, "group_sets") > MAX_SETS)
        return compiler_fail(compiler, tree_at(select, "group_expressions", 0), ERR_LIMIT,
                             "there may be at most %d grouping sets, over %d keys", MAX_SETS,
                             MAX_KEYS_IN_SETS);
    add_sets(compiler, grouping, select, written);
    return true;
}

Grouping *grouping_new(Compiler *compiler, const Scope *scope, const json_t *select)
{
    if (!json_text_is(select, "aggregate_handling", "STANDARD_HANDLING"))
        return compiler_refuse(compiler, NULL, "GROUP BY ALL");
    Grouping *grouping = build_new(&compiler->build, Grouping, 1);
    *grouping = (Grouping){
        .keys = compiler_list(compiler),
        .sets = compiler_list(compiler),
        .aggregates = compiler_list(compiler),
        .is_declared = tree_count(select, "group_sets") || tree_child(select, "having"),
    };
    Scope before = *scope;
    before.clause = "GROUP BY";
    return add_keys(compiler, grouping, &before, select) ? grouping : NULL;
}

bool grouping_is_used(const Grouping *grouping)
{
    return grouping->is_declared || grouping->aggregates->len;
}

const Expr *grouping_match(const Compiler *compiler, const Scope *scope, const json_t *node)
{
    const Piece *literal = compiler_literal(compiler, node);
    /* A column is matched once it is resolved, as it may be an alias. A number may be an option. */
    bool may_repeat = !scope_bare_name(node) && (!literal || literal->kind != PIECE_NUMBER);
    for (guint i = 0; i < scope->grouping->keys->len; i++) {
        const Key *key = scope->grouping->keys->pdata[i];
        /* A constant stays one, unless it can be rolled up. */
        bool varies = !key->input->is_constant || scope->grouping->sets->len;
        if (key->node == node ||
            (key->node && may_repeat && varies && scope_same(compiler, scope, key->node, node)))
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

const Expr *grouping_aggregate(Compiler *compiler, Grouping *grouping, const char *name,
                               const Expr *value)
{
    return scope_lift(compiler, grouping->aggregates, name, value);
}

const Expr *grouping_number_rows(Compiler *compiler, Grouping *grouping)
{
    if (grouping->row_number)
        return grouping->row_number;
    for (guint i = 0; i < compiler->result->scans->len; i++)
        ((Scan *)compiler->result->scans->pdata[i])->largest_first = true;
    grouping->row_number = compiler_column(compiler, "row", SIMPLE_TYPE(TYPE_BIGINT));
    return grouping->row_number;
}

const Expr *grouping_id(Compiler *compiler, Grouping *grouping, const GPtrArray *keys)
{
    Build *build = &compiler->build;
    guint count = keys ? keys->len : grouping->keys->len;
    if (!count || count > MAX_KEYS_IN_SETS)
        return compiler_fail(compiler, NULL, ERR_INVALID, "%s needs 1 to %d keys of a GROUP BY",
                             keys ? "grouping" : "GROUPING__ID", MAX_KEYS_IN_SETS);
    const char *sql = "CAST(0 AS BIGINT)";
    for (guint i = 0; i < count; i++) {
        const Key *key = keys ? key_of(grouping, keys->pdata[i]) : grouping->keys->pdata[i];
        if (!key)
            return compiler_fail(compiler, NULL, ERR_INVALID,
                                 "each argument of grouping must be a key of the GROUP BY");
        if (grouping->sets->len)
            sql = key->in_a_set
                      ? build_text(build, "(%s * 2 + GROUPING(%s))", sql, key->column->sql)
                      : build_text(build, "(%s * 2 + 1)", sql);
    }
    return grouping_aggregate(compiler, grouping, "grouping",
                              expr_column(build, SIMPLE_TYPE(TYPE_BIGINT), sql));
}

const Expr *grouping_source(const Grouping *grouping, const Expr *value)
{
    if (!grouping_is_used(grouping))
        return value;
    const Key *key = grouping->sets->len ? NULL : key_of(grouping, value);
    return key ? key->input : NULL;
}

/* An aggregate must see a key's value also where the key is rolled up, so the keys are copies. */
static const char *print_sets(Compiler *compiler, const Grouping *grouping, GPtrArray *inputs,
                              const char *rows)
{
    Build *build = &compiler->build;
    GPtrArray *columns = compiler_list(compiler);
    for (guint i = 0; i < grouping->keys->len; i++) {
        const Key *key = grouping->keys->pdata[i];
        if (key->in_a_set)
            g_ptr_array_add(columns, (char *)key->column->sql);
        else
            compiler_append(compiler, columns, "%s AS %s", expr_null(build, key->column->type)->sql,
                            key->column->sql);
    }
    scope_print_lifted(compiler, grouping->aggregates, columns);
    compiler_append(compiler, columns, "count(*) AS %s", build_name(build));
    const char *keyed =
        build_text(build, "SELECT *, %s FROM %s", compiler_join(compiler, inputs), rows);
    return build_text(build, "SELECT %s FROM %s GROUP BY GROUPING SETS (%s)",
                      compiler_join(compiler, columns), compiler_enclose(compiler, keyed),
                      compiler_join(compiler, grouping->sets));
}

const char *grouping_print(Compiler *compiler, const Grouping *grouping, const char *rows)
{
    if (grouping->ungrouped)
        return compiler_fail(compiler, grouping->ungrouped_at, ERR_INVALID,
                             "Expression not in GROUP BY key: column \"%s\" must be grouped, or "
                             "stand in an aggregate",
                             grouping->ungrouped->name);
    if (grouping->row_number)
        rows = compiler_enclose(compiler, build_text(&compiler->build,
                                                     "SELECT *, row_number() OVER () AS %s FROM %s",
                                                     grouping->row_number->sql, rows));
    GPtrArray *columns = compiler_list(compiler);
    GPtrArray *positions = compiler_list(compiler);
    for (guint i = 0; i < grouping->keys->len; i++) {
        const Key *key = grouping->keys->pdata[i];
        compiler_append(compiler, columns, "%s AS %s",
                        expr_as_key(&compiler->build, key->input)->sql, key->column->sql);
        compiler_append(compiler, positions, "%u", i + 1);
    }
    if (grouping->sets->len)
        return compiler_enclose(compiler, print_sets(compiler, grouping, columns, rows));
    scope_print_lifted(compiler, grouping->aggregates, columns);
    return compiler_enclose(
        compiler, build_text(&compiler->build, "SELECT %s FROM %s GROUP BY %s",
                             columns->len ? compiler_join(compiler, columns) : "count(*)", rows,
                             positions->len ? compiler_join(compiler, positions) : "()"));
}
