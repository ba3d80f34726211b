#include "sql/query/bind/select.h"

#include <string.h>

#include "sql/query/bind/group.h"
#include "sql/query/bind/invoke.h"
#include "sql/query/bind/order.h"
#include "sql/query/bind/source.h"
#include "sql/query/bind/term.h"
#include "sql/query/expr/impala.h"
#include "sql/query/text/word.h"

typedef struct {
    Binder *binder;
    const json_t *node;
    Scope scope;
    GPtrArray *items;
    bool has_star;
    Select steps;
} Clauses;

static Item *add_item(Clauses *select, Item item)
{
    Item *kept = build_copy(&select->binder->build, item);
    g_ptr_array_add(select->items, kept);
    return kept;
}

static bool add_star(Clauses *select, const json_t *node)
{
    const GPtrArray *fields = scope_star(select->binder, &select->scope, node);
    const Build *build = &select->binder->build;
    /* A star that stands at a bracket is the rewriter's own. */
    const Piece *piece = binder_piece(select->binder, node);
    bool is_flat =
        impala_rules(build) && build->facts.manner.flat_stars && piece && !word_is(piece, "(");
    for (guint i = 0; fields && i < fields->len; i++) {
        const Field *field = fields->pdata[i];
        if (!is_flat || !datatype_is_nested(field->value->type))
            add_item(select, (Item){.source = field, .name = field->name});
    }
    select->has_star = true;
    if (fields && !select->items->len && parsed_count(select->node, "select_list") == 1)
        return binder_fail(select->binder, node, ERR_INVALID,
                           "* gives no column here, as EXPAND_COMPLEX_TYPES is false");
    return fields != NULL;
}

static const char *column_name(const json_t *node)
{
    return parsed_name(parsed_at(node, "column_names", parsed_count(node, "column_names") - 1));
}

static const char *own_name(const json_t *node)
{
    return parsed_name_of(node, "alias") ? parsed_name_of(node, "alias") : column_name(node);
}

static bool is_taken(const Clauses *select, const char *name, size_t index)
{
    for (size_t i = index + 1; i < parsed_count(select->node, "select_list"); i++)
        if (g_strcmp0(own_name(parsed_at(select->node, "select_list", i)), name) == 0)
            return true;
    for (guint i = 0; i < select->items->len; i++)
        if (strcmp(((Item *)select->items->pdata[i])->name, name) == 0)
            return true;
    return false;
}

/* Hive numbers the unnamed as they are written, where a star counts as one. */
static const char *item_name(const Clauses *select, const json_t *node, size_t index)
{
    const char *name = own_name(node);
    if (!name && json_text_is(node, "type", "STRUCT_EXTRACT"))
        name = parsed_name_of(parsed_child(parsed_at(node, "children", 1), "value"), "value");
    /* A table's column keeps its name through a cast. */
    if (!name && json_text_is(node, "class", "CAST") &&
        !parsed_count(select->node, "group_expressions")) {
        const Field *field = NULL;
        const char *inner = column_name(parsed_child(node, "child"));
        if (inner && scope_find(select->scope.fields, inner, &field) && field->scanned &&
            !is_taken(select, inner, index))
            name = inner;
    }
    return name ? name : build_text(&select->binder->build, "_c%zu", index);
}

static bool has_several_aliases(const json_t *node)
{
    const char *alias = json_text_of(node, "alias");
    return alias && *alias == *ALIASES_MARK;
}

static bool list_items(Clauses *select)
{
    for (size_t i = 0; i < parsed_count(select->node, "select_list"); i++) {
        const json_t *node = parsed_at(select->node, "select_list", i);
        if (has_several_aliases(node) && !invoke_is_generator(node))
            return binder_fail(select->binder, node, ERR_INVALID,
                               "only a function that gives rows takes names in brackets");
        if (!scope_is_star(select->binder, node))
            add_item(select, (Item){.node = node, .name = item_name(select, node, i)});
        else if (!add_star(select, node))
            return false;
    }
    return select->items->len ||
           binder_fail(select->binder, NULL, ERR_SYNTAX, "syntax error: SELECT needs a column");
}

static GPtrArray *aliases_of(Binder *binder, const json_t *node)
{
    GPtrArray *names = binder_list(binder);
    if (parsed_name_of(node, "alias"))
        g_ptr_array_add(names, (char *)parsed_name_of(node, "alias"));
    if (!has_several_aliases(node))
        return names;
    const Piece *piece = rewritten_piece(
        binder->script->text, g_ascii_strtoll(json_text_of(node, "alias") + 1, NULL, 10));
    for (;; piece += 2) {
        g_ptr_array_add(names, (char *)piece->value);
        if (!word_is(piece + 1, ","))
            return names;
    }
}

static bool bind_generator(Clauses *select, const json_t *node)
{
    Generator *generator = build_new(&select->binder->build, Generator, 1);
    select->steps.generator = generator;
    const GPtrArray *fields = invoke_generator(select->binder, &select->scope, node,
                                               aliases_of(select->binder, node), generator);
    g_ptr_array_set_size(select->items, 0);
    for (guint i = 0; fields && i < fields->len; i++) {
        const Field *field = fields->pdata[i];
        add_item(select, (Item){.name = field->name, .value = field->value});
    }
    return fields != NULL;
}

static bool bind_items(Clauses *select)
{
    Binder *binder = select->binder;
    const json_t *first = parsed_at(select->node, "select_list", 0);
    if (select->items->len == 1 && invoke_is_generator(first) && !bind_generator(select, first))
        return false;
    for (guint i = 0; i < select->items->len; i++) {
        Item *item = select->items->pdata[i];
        if (!item->value)
            item->value = item->node ? term_bind(binder, &select->scope, item->node)
                                     : scope_read(&select->scope, item->source, first);
        if (!item->value)
            return false;
        item->column = expr_column(&binder->build, item->name, item->value->type);
    }
    return true;
}

static bool bind_rows(Clauses *select)
{
    Binder *binder = select->binder;
    const Relation *source =
        source_bind(binder, select->scope.outer, parsed_child(select->node, "from_table"));
    if (!source)
        return false;
    select->scope.fields = source->fields;
    select->scope.clause = "WHERE";
    select->steps.from = source->source;
    const json_t *where = parsed_child(select->node, "where_clause");
    return !where || term_predicate(binder, &select->scope, where, &select->steps.where);
}

static bool bind_late_conditions(Clauses *select)
{
    const json_t *having = parsed_child(select->node, "having");
    const json_t *qualify = parsed_child(select->node, "qualify");
    Scope scope = select->scope;
    scope.aliases = select->steps.generator ? ALIASES_HIDDEN : ALIASES_LAST;
    scope.clause = "QUALIFY";
    if (qualify && !(select->steps.qualify = term_condition(select->binder, &scope, qualify)))
        return false;
    scope.clause = "HAVING";
    scope.windows = NULL;
    return !having || (select->steps.having = term_condition(select->binder, &scope, having));
}

static Relation *make_query(Clauses *select)
{
    Binder *binder = select->binder;
    GPtrArray *fields = binder_list(binder);
    select->steps.items = binder_list(binder);
    for (guint i = 0; i < select->items->len; i++) {
        const Item *item = select->items->pdata[i];
        binder_define(binder, select->steps.items, item->value, item->column);
        binder_field(binder, fields, (Field){.name = item->name, .value = item->column});
    }
    Relation *relation =
        binder_query(binder, (QueryNode){.kind = QUERY_SELECT, .select = select->steps}, fields);
    if (relation)
        relation->has_star = select->has_star;
    return relation;
}

/* ORDER BY may yet add aggregates and windows. */
static bool finish_query(const Clauses *select, QueryNode *query)
{
    const Scope *scope = &select->scope;
    if (!order_bind(select->binder, scope, select->node, query))
        return false;
    query->select.windows = scope->windows->len ? scope->windows : NULL;
    query->select.first_windows = scope->first_windows->len ? scope->first_windows : NULL;
    if (grouping_is_used(scope->grouping) &&
        !(query->select.groups = grouping_finish(select->binder, scope->grouping)))
        return false;
    order_as_reducer(select->binder, query);
    return true;
}

Relation *select_bind(Binder *binder, const Scope *outer, const json_t *node)
{
    Clauses select = {.binder = binder, .node = node, .items = binder_list(binder)};
    select.scope = (Scope){.outer = outer, .items = select.items};
    if (!bind_rows(&select) || !list_items(&select) ||
        !(select.scope.grouping = grouping_new(binder, &select.scope, node)))
        return NULL;
    select.scope.clause = "a select list";
    select.scope.windows = binder_list(binder);
    select.scope.first_windows = binder_list(binder);
    if (!bind_items(&select) || !bind_late_conditions(&select))
        return NULL;
    Relation *relation = make_query(&select);
    return relation && finish_query(&select, relation->query) ? relation : NULL;
}
