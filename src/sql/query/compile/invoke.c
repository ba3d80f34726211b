#include "sql/query/compile/invoke.h"

#include <string.h>

#include "sql/query/compile/group.h"
#include "sql/query/compile/term.h"
#include "sql/query/compile/window.h"
#include "sql/query/function/call.h"

static bool add_argument(Compiler *compiler, const Scope *scope, const json_t *node,
                         GPtrArray *values)
{
    if (!json_text_is(node, "class", "STAR")) {
        const Expr *value = term_compile(compiler, scope, node);
        g_ptr_array_add(values, (Expr *)value);
        return value != NULL;
    }
    const GPtrArray *fields = scope_star(compiler, scope, node);
    for (guint i = 0; fields && i < fields->len; i++)
        g_ptr_array_add(values, (Expr *)scope_read(scope, fields->pdata[i], node));
    return fields != NULL;
}

/* In count(t.*), a row that an outer join made up for t would count as one of its own. */
static bool stands_for_rows(Compiler *compiler, const Scope *scope, const json_t *star)
{
    if (!tree_name_of(star, "relation_name"))
        return true;
    const GPtrArray *fields = scope_star(compiler, scope, star);
    return fields && (fields->len == scope->fields->len ||
                      compiler_fail(compiler, star, ERR_INVALID,
                                    "count of one table's * is ambiguous among several: write "
                                    "count(*), or count a column"));
}

static bool read_arguments(Compiler *compiler, const Scope *scope, const json_t *node, Call *call)
{
    size_t count = tree_count(node, "children");
    bool is_count = strcmp(call->name, "count") == 0;
    const json_t *first = tree_at(node, "children", 0);
    if (is_count && !call->distinct && count == 1 && json_text_is(first, "class", "STAR"))
        return stands_for_rows(compiler, scope, first);
    const Piece *last = compiler_literal(compiler, tree_at(node, "children", count - 1));
    call->ignore_nulls = last && last->kind == PIECE_IGNORE_NULLS;
    count -= call->ignore_nulls;
    bool swapped = *json_text_of(node, "function_name") == *SWAPPED_MARK;
    GPtrArray *values = compiler_list(compiler);
    for (size_t i = 0; i < count; i++)
        if (!add_argument(compiler, scope, tree_at(node, "children", swapped ? count - 1 - i : i),
                          values))
            return false;
    for (guint i = 0; is_count && call->distinct && i < values->len; i++)
        values->pdata[i] = (Expr *)expr_as_key(&compiler->build, values->pdata[i]);
    call->arguments = exprs_of(values);
    return true;
}

static bool read_within_group(Compiler *compiler, const Scope *scope, const json_t *orders,
                              Call *call)
{
    GPtrArray *keys = compiler_list(compiler);
    call->descending = json_text_is(json_array_get(orders, 0), "type", "DESCENDING");
    for (size_t i = 0; i < json_array_size(orders); i++) {
        const json_t *order = json_array_get(orders, i);
        const json_t *node = tree_child(order, "expression");
        if (json_text_is(order, "type", "DESCENDING") != call->descending ||
            json_text_is(order, "null_order", call->descending ? "NULLS LAST" : "NULLS FIRST"))
            return compiler_refuse(compiler, node,
                                   "WITHIN GROUP with mixed directions or another order of NULLs");
        const Expr *key = term_compile(compiler, scope, node);
        if (!key)
            return false;
        g_ptr_array_add(keys, (Expr *)key);
    }
    call->within_group = exprs_of(keys);
    return true;
}

static bool read_call(Compiler *compiler, const Scope *scope, const json_t *node, Call *call)
{
    bool is_window = json_text_is(node, "class", "WINDOW");
    const json_t *filter = tree_child(node, is_window ? "filter_expr" : "filter");
    const json_t *orders = is_window ? tree_child(node, "arg_orders")
                                     : tree_child(tree_child(node, "order_bys"), "orders");
    call->distinct = json_flag_of(node, "distinct");
    return read_arguments(compiler, scope, node, call) &&
           (!json_array_size(orders) || read_within_group(compiler, scope, orders, call)) &&
           (!filter || (call->filter = term_condition(compiler, scope, filter)));
}

static void *fail_misplaced(Compiler *compiler, const Scope *scope, const json_t *node,
                            const char *kind, const char *name)
{
    return compiler_fail(compiler, node, ERR_INVALID, "the %s %s cannot stand in %s", kind, name,
                         scope->clause);
}

/* For a call that becomes a column, so that term_compile never sees it. */
static const Expr *call_and_note(Compiler *compiler, const json_t *node, const Call *call)
{
    const Expr *value = function_call(&compiler->build, call);
    if (value)
        compiler_note(compiler, value, node);
    return value;
}

static const Expr *invoke_window(Compiler *compiler, const Scope *scope, const json_t *node,
                                 Call *call)
{
    if (!scope->windows)
        return fail_misplaced(compiler, scope, node, "window function", call->name);
    Scope inner = *scope;
    inner.clause = "a window";
    inner.windows = NULL;
    inner.aliases = ALIASES_HIDDEN;
    if (!read_call(compiler, &inner, node, call) ||
        !(call->over = window_compile(compiler, &inner, node)))
        return NULL;
    return scope_lift(compiler, scope->windows, call->name, call_and_note(compiler, node, call));
}

static const Expr *invoke_aggregate(Compiler *compiler, const Scope *scope, const json_t *node,
                                    Call *call)
{
    if (!scope->grouping)
        return fail_misplaced(compiler, scope, node, "aggregate", call->name);
    Scope inner = {.outer = scope->outer, .fields = scope->fields, .clause = "another aggregate"};
    if (!read_call(compiler, &inner, node, call))
        return NULL;
    if (function_reads_in_order(call))
        call->row_number = grouping_number_rows(compiler, scope->grouping);
    return grouping_aggregate(compiler, scope->grouping, call->name,
                              call_and_note(compiler, node, call));
}

static const Expr *invoke_grouping(Compiler *compiler, const Scope *scope, const json_t *node)
{
    if (!scope->grouping)
        return fail_misplaced(compiler, scope, node, "function", "grouping");
    Scope inner = *scope;
    inner.aliases = ALIASES_HIDDEN;
    const GPtrArray *keys = term_compile_all(compiler, &inner, tree_child(node, "children"));
    return keys ? grouping_id(compiler, scope->grouping, keys) : NULL;
}

static const Expr *invoke_interval(Compiler *compiler, const Scope *scope, const json_t *node)
{
    const Piece *unit = compiler_literal(compiler, tree_at(node, "children", 1));
    if (!unit)
        return compiler_refuse(compiler, node, "this form of interval");
    const Expr *amount = term_compile(compiler, scope, tree_at(node, "children", 0));
    return amount ? expr_interval(&compiler->build, amount, unit->value) : NULL;
}

/* As the user wrote it, or NULL. A row in brackets is a struct. */
static const char *name_of(const json_t *node)
{
    const char *name = json_text_of(node, "function_name");
    if (g_strcmp0(name, "row") == 0)
        return "struct";
    return name && !json_flag_of(node, "is_operator") &&
                   (*name == *NAME_MARK || *name == *SWAPPED_MARK)
               ? name + 1
               : NULL;
}

const Expr *invoke_function(Compiler *compiler, const Scope *scope, const json_t *node)
{
    if (json_text_is(node, "function_name", FORM_INTERVAL))
        return invoke_interval(compiler, scope, node);
    Call call = {.name = name_of(node)};
    if (!call.name)
        return compiler_refuse(compiler, node, "this expression");
    if (tree_name_of(node, "schema"))
        return compiler_refuse(compiler, node, "a function of a database");
    if (json_text_is(node, "class", "WINDOW"))
        return invoke_window(compiler, scope, node, &call);
    if (strcmp(call.name, "grouping") == 0)
        return invoke_grouping(compiler, scope, node);
    FunctionKind kind = function_kind(call.name);
    if (kind == FUNCTION_AGGREGATE)
        return invoke_aggregate(compiler, scope, node, &call);
    if (kind == FUNCTION_GENERATOR)
        return compiler_fail(compiler, node, ERR_INVALID,
                             "%s gives rows, so it must stand alone after SELECT, or in a LATERAL "
                             "VIEW",
                             call.name);
    if (!read_call(compiler, scope, node, &call))
        return NULL;
    /* Hive has a function for each simple type, as in int(x). */
    DataType type;
    if (kind == FUNCTION_UNKNOWN && call.arguments.count == 1 && !call.distinct &&
        datatype_parse(call.name, &type, NULL) && !datatype_is_nested(type))
        return expr_cast(&compiler->build, call.arguments.at[0], type);
    return function_call(&compiler->build, &call);
}

bool invoke_is_generator(const json_t *node)
{
    return json_text_is(node, "class", "FUNCTION") && name_of(node) &&
           !tree_name_of(node, "schema") && function_kind(name_of(node)) == FUNCTION_GENERATOR;
}

GPtrArray *invoke_generator(Compiler *compiler, const Scope *scope, const json_t *node,
                            const GPtrArray *names, Generator *generator)
{
    Build *build = &compiler->build;
    Call call = {.name = name_of(node)};
    if (!invoke_is_generator(node))
        return compiler_fail(compiler, node, ERR_INVALID,
                             "LATERAL VIEW needs a function that gives rows, such as explode");
    const Expr *rows =
        read_call(compiler, scope, node, &call) ? function_generate(build, &call) : NULL;
    if (!rows)
        return compiler_locate(compiler, node);
    const Expr *row =
        expr_column(&compiler->build, call.name, expr_member_type(build, rows->type, 0));
    g_autoptr(GPtrArray) members = datatype_members(row->type);
    if (names->len && names->len != members->len)
        return compiler_fail(compiler, node, ERR_INVALID,
                             "%s gives %u columns, and the number of names after AS is %u",
                             call.name, members->len, names->len);
    GPtrArray *fields = compiler_list(compiler);
    for (guint i = 0; i < members->len; i++) {
        const char *member = build_keep(build, g_strdup(((Column *)members->pdata[i])->name));
        const Expr *value = expr_field(build, row, member);
        if (!value)
            return compiler_locate(compiler, node);
        compiler_field(compiler, fields,
                       (Field){.name = names->len ? names->pdata[i] : member, .value = value});
    }
    generator->rows = rows;
    generator->row = row;
    return fields;
}
