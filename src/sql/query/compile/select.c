#include "sql/query/compile/select.h"

#include <string.h>

#include "sql/query/compile/filter.h"
#include "sql/query/compile/group.h"
#include "sql/query/compile/invoke.h"
#include "sql/query/compile/order.h"
#include "sql/query/compile/source.h"
#include "sql/query/compile/term.h"
#include "sql/query/text/word.h"

typedef struct {
    Compiler *compiler;
    const json_t *node;
    Scope scope;
    GPtrArray *items;
    bool has_star;
    const char *rows; /* what follows FROM, with any WHERE */
    const Expr *having;
    const Expr *qualify;
    const char *generator;
    Ordering ordering;
} Select;

static Item *add_item(Select *select, Item item)
{
    Item *kept = build_keep(&select->compiler->build, g_memdup2(&item, sizeof item));
    g_ptr_array_add(select->items, kept);
    return kept;
}

static bool add_star(Select *select, const json_t *node)
{
    const GPtrArray *fields = scope_star(select->compiler, &select->scope, node);
    for (guint i = 0; fields && i < fields->len; i++) {
        const Field *field = fields->pdata[i];
        add_item(select, (Item){.source = field, .name = field->name});
    }
    select->has_star = true;
    return fields != NULL;
}

static const char *column_name(const json_t *node)
{
    return tree_name(tree_at(node, "column_names", tree_count(node, "column_names") - 1));
}

static bool is_taken(const Select *select, const char *name)
{
    for (guint i = 0; i < select->items->len; i++)
        if (strcmp(((Item *)select->items->pdata[i])->name, name) == 0)
            return true;
    return false;
}

/* Hive numbers the unnamed as they are written, where a star counts as one. */
static const char *item_name(const Select *select, const json_t *node, size_t index)
{
    const char *name = tree_name_of(node, "alias");
    if (!name)
        name = column_name(node);
    if (!name && json_text_is(node, "type", "STRUCT_EXTRACT"))
        name = tree_name_of(tree_child(tree_at(node, "children", 1), "value"), "value");
    /* A table's column keeps its name through a cast. */
    if (!name && json_text_is(node, "class", "CAST") &&
        !tree_count(select->node, "group_expressions")) {
        const Field *field = NULL;
        const char *inner = column_name(tree_child(node, "child"));
        if (inner && scope_find(select->scope.fields, inner, &field) && field->is_stored &&
            !is_taken(select, inner))
            name = inner;
    }
    return name ? name : build_text(&select->compiler->build, "_c%zu", index);
}

static bool has_several_aliases(const json_t *node)
{
    const char *alias = json_text_of(node, "alias");
    return alias && *alias == *ALIASES_MARK;
}

static bool list_items(Select *select)
{
    for (size_t i = 0; i < tree_count(select->node, "select_list"); i++) {
        const json_t *node = tree_at(select->node, "select_list", i);
        if (has_several_aliases(node) && !invoke_is_generator(node))
            return compiler_fail(select->compiler, node, ERR_INVALID,
                                 "only a function that gives rows takes names in brackets");
        if (!json_text_is(node, "class", "STAR"))
            add_item(select, (Item){.node = node, .name = item_name(select, node, i)});
        else if (!add_star(select, node))
            return false;
    }
    return select->items->len ||
           compiler_fail(select->compiler, NULL, ERR_SYNTAX, "syntax error: SELECT needs a column");
}

static GPtrArray *aliases_of(Compiler *compiler, const json_t *node)
{
    GPtrArray *names = compiler_list(compiler);
    if (tree_name_of(node, "alias"))
        g_ptr_array_add(names, (char *)tree_name_of(node, "alias"));
    if (!has_several_aliases(node))
        return names;
    const Piece *piece = rewritten_piece(
        compiler->script->text, g_ascii_strtoll(json_text_of(node, "alias") + 1, NULL, 10));
    for (;; piece += 2) {
        g_ptr_array_add(names, (char *)piece->value);
        if (!word_is(piece + 1, ","))
            return names;
    }
}

static bool compile_generator(Select *select, const json_t *node)
{
    const GPtrArray *fields =
        invoke_generator(select->compiler, &select->scope, node, aliases_of(select->compiler, node),
                         false, &select->generator);
    g_ptr_array_set_size(select->items, 0);
    for (guint i = 0; fields && i < fields->len; i++) {
        const Field *field = fields->pdata[i];
        add_item(select, (Item){.name = field->name, .value = field->value});
    }
    return fields != NULL;
}

static bool compile_items(Select *select)
{
    Compiler *compiler = select->compiler;
    const json_t *first = tree_at(select->node, "select_list", 0);
    if (select->items->len == 1 && invoke_is_generator(first) && !compile_generator(select, first))
        return false;
    for (guint i = 0; i < select->items->len; i++) {
        Item *item = select->items->pdata[i];
        if (!item->value)
            item->value = item->node ? term_compile(compiler, &select->scope, item->node)
                                     : scope_read(&select->scope, item->source, first);
        if (!item->value)
            return false;
        item->column = compiler_column(compiler, item->name, item->value->type);
    }
    return true;
}

static bool compile_rows(Select *select)
{
    Compiler *compiler = select->compiler;
    const Relation *source =
        source_compile(compiler, select->scope.outer, tree_child(select->node, "from_table"));
    if (!source)
        return false;
    select->scope.fields = source->fields;
    select->scope.clause = "WHERE";
    select->rows = source->sql;
    const json_t *where = tree_child(select->node, "where_clause");
    const Expr *condition =
        where ? term_condition(compiler, &select->scope, where, source->fields) : NULL;
    if (condition)
        select->rows = build_text(&compiler->build, "%s WHERE %s", source->sql, condition->sql);
    return !where || condition;
}

static bool compile_late_conditions(Select *select)
{
    const json_t *having = tree_child(select->node, "having");
    const json_t *qualify = tree_child(select->node, "qualify");
    Scope scope = select->scope;
    scope.aliases = select->generator ? ALIASES_HIDDEN : ALIASES_LAST;
    scope.clause = "QUALIFY";
    if (qualify && !(select->qualify = term_condition(select->compiler, &scope, qualify, NULL)))
        return false;
    scope.clause = "HAVING";
    scope.windows = NULL;
    return !having || (select->having = term_condition(select->compiler, &scope, having, NULL));
}

static const char *add_where(Compiler *compiler, const char *rows, const Expr *condition)
{
    return condition ? build_text(&compiler->build, "%s WHERE %s", rows, condition->sql) : rows;
}

static const char *add_step(Compiler *compiler, const char *rows, const char *columns)
{
    return compiler_enclose(compiler, build_text(&compiler->build, "SELECT *%s%s FROM %s",
                                                 *columns ? ", " : "", columns, rows));
}

static const char *print_steps(const Select *select)
{
    Compiler *compiler = select->compiler;
    const char *rows = select->rows;
    if (grouping_is_used(select->scope.grouping)) {
        rows = grouping_print(compiler, select->scope.grouping, rows);
        if (!rows)
            return NULL;
        rows = add_where(compiler, rows, select->having);
    }
    if (select->scope.windows->len || select->qualify) {
        GPtrArray *windows = compiler_list(compiler);
        scope_print_lifted(compiler, select->scope.windows, windows);
        rows = add_where(compiler, add_step(compiler, rows, compiler_join(compiler, windows)),
                         select->qualify);
    }
    return select->generator ? add_step(compiler, rows, select->generator) : rows;
}

static const char *print_select(const Select *select, const char *rows)
{
    Compiler *compiler = select->compiler;
    Build *build = &compiler->build;
    GPtrArray *definitions = compiler_list(compiler);
    GPtrArray *names = compiler_list(compiler);
    for (guint i = 0; i < select->items->len; i++) {
        const Item *item = select->items->pdata[i];
        const Expr *value =
            select->ordering.distinct ? expr_as_key(build, item->value) : item->value;
        compiler_append(compiler, definitions, "%s AS %s", value->sql, item->column->sql);
        g_ptr_array_add(names, (char *)item->column->sql);
    }
    const Ordering *ordering = &select->ordering;
    const char *list = compiler_join(compiler, definitions);
    const char *word = ordering->distinct ? "SELECT DISTINCT" : "SELECT";
    if (!ordering->has_other_keys)
        return strcmp(rows, SOURCE_ONE_ROW) == 0
                   ? build_text(build, "%s %s%s", word, list, ordering->sql)
                   : build_text(build, "%s %s FROM %s%s", word, list, rows, ordering->sql);
    const char *unsorted =
        ordering->distinct
            ? compiler_enclose(compiler, build_text(build, "%s %s FROM %s", word, list, rows))
            : add_step(compiler, rows, list);
    return build_text(build, "SELECT %s FROM %s%s", compiler_join(compiler, names), unsorted,
                      ordering->sql);
}

/* A filter must not change what a window or a LIMIT sees. */
static GPtrArray *origins_of(const Select *select, const Item *item)
{
    if (select->scope.windows->len || select->ordering.is_limited)
        return NULL;
    const Expr *value = grouping_source(select->scope.grouping, item->value);
    if (item->source && item->source->value == value)
        return filter_inherit(select->compiler, item->source->origins, NULL);
    for (guint i = 0; value && value->is_column && i < select->scope.fields->len; i++) {
        const Field *field = select->scope.fields->pdata[i];
        if (field->value == value)
            return filter_inherit(select->compiler, field->origins, NULL);
    }
    return NULL;
}

Relation *select_compile(Compiler *compiler, const Scope *outer, const json_t *node)
{
    Select select = {.compiler = compiler, .node = node, .items = compiler_list(compiler)};
    select.scope = (Scope){.outer = outer, .items = select.items};
    if (!compile_rows(&select) || !list_items(&select) ||
        !(select.scope.grouping = grouping_new(compiler, &select.scope, node)))
        return NULL;
    select.scope.clause = "a select list";
    select.scope.windows = compiler_list(compiler);
    if (!compile_items(&select) || !compile_late_conditions(&select) ||
        !order_compile(compiler, &select.scope, node, &select.ordering))
        return NULL;
    const char *rows = print_steps(&select);
    if (!rows)
        return NULL;
    GPtrArray *fields = compiler_list(compiler);
    for (guint i = 0; i < select.items->len; i++) {
        const Item *item = select.items->pdata[i];
        compiler_field(compiler, fields,
                       (Field){.name = item->name,
                               .value = item->column,
                               .origins = origins_of(&select, item)});
    }
    Relation *relation = compiler_relation(compiler, print_select(&select, rows), fields);
    if (relation)
        relation->has_star = select.has_star;
    return relation;
}
