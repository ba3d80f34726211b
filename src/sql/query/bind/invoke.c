#include "sql/query/bind/invoke.h"

#include <string.h>

#include "sql/query/bind/expansion.h"
#include "sql/query/bind/group.h"
#include "sql/query/bind/hypothetical.h"
#include "sql/query/bind/term.h"
#include "sql/query/bind/window.h"
#include "sql/query/expr/impala.h"
#include "sql/query/function/call.h"

static bool add_argument(Binder *binder, const Scope *scope, const json_t *node, GPtrArray *values)
{
    if (!json_text_is(node, "class", "STAR")) {
        const Expr *value = term_bind(binder, scope, node);
        g_ptr_array_add(values, (Expr *)value);
        return value != NULL;
    }
    const GPtrArray *fields = scope_star(binder, scope, node);
    for (guint i = 0; fields && i < fields->len; i++)
        g_ptr_array_add(values, (Expr *)scope_read(scope, fields->pdata[i], node));
    return fields != NULL;
}

/* In count(t.*), a row that an outer join made up for t would count as one of its own. */
static bool stands_for_rows(Binder *binder, const Scope *scope, const json_t *star)
{
    if (!parsed_name_of(star, "relation_name"))
        return true;
    const GPtrArray *fields = scope_star(binder, scope, star);
    return fields && (fields->len == scope->fields->len ||
                      binder_fail(binder, star, ERR_INVALID,
                                  "count of one table's * is ambiguous among several: write "
                                  "count(*), or count a column"));
}

static bool read_arguments(Binder *binder, const Scope *scope, const json_t *node, Call *call)
{
    size_t count = parsed_count(node, "children");
    bool is_count = strcmp(call->name, "count") == 0;
    const json_t *first = parsed_at(node, "children", 0);
    if (is_count && !call->distinct && count == 1 && json_text_is(first, "class", "STAR"))
        return stands_for_rows(binder, scope, first);
    const Piece *last = binder_literal(binder, parsed_at(node, "children", count - 1));
    call->ignore_nulls = last && last->kind == PIECE_IGNORE_NULLS;
    count -= call->ignore_nulls;
    bool swapped = *json_text_of(node, "function_name") == *SWAPPED_MARK;
    GPtrArray *values = binder_list(binder);
    for (size_t i = 0; i < count; i++)
        if (!add_argument(binder, scope, parsed_at(node, "children", swapped ? count - 1 - i : i),
                          values))
            return false;
    for (guint i = 0; is_count && call->distinct && i < values->len; i++)
        values->pdata[i] = (Expr *)expr_as_key(&binder->build, values->pdata[i]);
    call->arguments = exprs_of(values);
    return true;
}

static bool read_within_group(Binder *binder, const Scope *scope, const json_t *orders, Call *call)
{
    GPtrArray *keys = binder_list(binder);
    call->descending = json_text_is(json_array_get(orders, 0), "type", "DESCENDING");
    for (size_t i = 0; i < json_array_size(orders); i++) {
        const json_t *order = json_array_get(orders, i);
        const json_t *node = parsed_child(order, "expression");
        if (json_text_is(order, "type", "DESCENDING") != call->descending)
            return binder_refuse(binder, node, "WITHIN GROUP with mixed directions");
        const Expr *key = term_bind(binder, scope, node);
        if (!key)
            return false;
        g_ptr_array_add(keys, (Expr *)key);
    }
    call->within_group = exprs_of(keys);
    return true;
}

static bool read_call(Binder *binder, const Scope *scope, const json_t *node, Call *call)
{
    bool is_window = json_text_is(node, "class", "WINDOW");
    const json_t *filter = parsed_child(node, is_window ? "filter_expr" : "filter");
    const json_t *orders = is_window ? parsed_child(node, "arg_orders")
                                     : parsed_child(parsed_child(node, "order_bys"), "orders");
    call->distinct = json_flag_of(node, "distinct");
    return read_arguments(binder, scope, node, call) &&
           (!json_array_size(orders) || read_within_group(binder, scope, orders, call)) &&
           (!filter || (call->filter = term_condition(binder, scope, filter)));
}

static void *fail_misplaced(Binder *binder, const Scope *scope, const json_t *node,
                            const char *kind, const char *name)
{
    return binder_fail(binder, node, ERR_INVALID, "the %s %s cannot stand in %s", kind, name,
                       scope->clause);
}

/* For a call that becomes a column, so that term_bind never sees it. */
static const Expr *call_and_note(Binder *binder, const json_t *node, const Call *call)
{
    const Expr *value = function_call(&binder->build, call);
    if (value)
        binder_note(binder, value, node);
    return value;
}

static const Expr *invoke_window(Binder *binder, const Scope *scope, const json_t *node, Call *call)
{
    if (!scope->windows)
        return fail_misplaced(binder, scope, node, "window function", call->name);
    Scope inner = *scope;
    inner.clause = "a window";
    inner.windows = NULL;
    inner.aliases = ALIASES_HIDDEN;
    if (!(call->over = inner.over = window_bind(binder, &inner, node)) ||
        !read_call(binder, &inner, node, call))
        return NULL;
    return scope_lift(binder, scope->windows, call->name, call_and_note(binder, node, call));
}

/* As in sum(x - lag(x)) OVER w, where lag goes through the same rows. */
static const Expr *invoke_neighbour(Binder *binder, const Scope *scope, const json_t *node,
                                    Call *call)
{
    Scope inner = *scope;
    inner.over = NULL;
    Window whole = {.partitions = scope->over->partitions,
                    .order = scope->over->order,
                    .by_range = true,
                    .end = {.kind = BOUND_CURRENT_ROW}};
    call->over = build_copy(&binder->build, whole);
    if (!read_call(binder, &inner, node, call))
        return NULL;
    return scope_lift(binder, scope->first_windows, call->name, call_and_note(binder, node, call));
}

static const Expr *invoke_aggregate(Binder *binder, const Scope *scope, const json_t *node,
                                    Call *call)
{
    /* As in HAVING a IN (SELECT ... WHERE x = min(outer.b)). */
    const Scope *outer = scope->outer;
    if (outer && outer->grouping && !scope->grouping && !scope_reads_own(scope, node) &&
        scope_reads_own(outer, node))
        scope = outer;
    if (!scope->grouping)
        return fail_misplaced(binder, scope, node, "aggregate", call->name);
    Scope inner = {.outer = scope->outer, .fields = scope->fields, .clause = "another aggregate"};
    if (hypothetical_is_named(call->name))
        return hypothetical_bind(binder, &inner, scope->grouping, call->name, node);
    if (!read_call(binder, &inner, node, call))
        return NULL;
    if (function_reads_in_order(call))
        call->row_number = grouping_number_rows(binder, scope->grouping);
    return grouping_aggregate(binder, scope->grouping, call->name,
                              call_and_note(binder, node, call));
}

static const Expr *invoke_grouping(Binder *binder, const Scope *scope, const json_t *node)
{
    if (!scope->grouping)
        return fail_misplaced(binder, scope, node, "function", "grouping");
    Scope inner = *scope;
    inner.aliases = ALIASES_HIDDEN;
    const GPtrArray *keys = term_bind_all(binder, &inner, parsed_child(node, "children"));
    return keys ? grouping_id(binder, scope->grouping, keys->len ? keys : NULL) : NULL;
}

static const Expr *invoke_interval(Binder *binder, const Scope *scope, const json_t *node)
{
    const Piece *unit = binder_literal(binder, parsed_at(node, "children", 1));
    if (!unit)
        return binder_refuse(binder, node, "this form of interval");
    const Expr *amount = term_bind(binder, scope, parsed_at(node, "children", 0));
    return amount ? expr_interval(&binder->build, amount, unit->value) : NULL;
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

const Expr *invoke_function(Binder *binder, const Scope *scope, const json_t *node)
{
    if (json_text_is(node, "function_name", FORM_INTERVAL))
        return invoke_interval(binder, scope, node);
    Call call = {.name = name_of(node)};
    if (!call.name)
        return binder_refuse(binder, node, "this expression");
    if (parsed_name_of(node, "schema"))
        return binder_refuse(binder, node, "a function of a database");
    if (json_text_is(node, "class", "WINDOW"))
        return invoke_window(binder, scope, node, &call);
    if (strcmp(call.name, "grouping") == 0 && impala_rules(&binder->build))
        return expr_cast(&binder->build, invoke_grouping(binder, scope, node),
                         SIMPLE_TYPE(TYPE_TINYINT));
    if (strcmp(call.name, "grouping") == 0 || strcmp(call.name, "grouping_id") == 0)
        return invoke_grouping(binder, scope, node);
    FunctionKind kind = function_kind(call.name);
    if (scope->over && (strcmp(call.name, "lead") == 0 || strcmp(call.name, "lag") == 0))
        return invoke_neighbour(binder, scope, node, &call);
    if (kind == FUNCTION_AGGREGATE || (hypothetical_is_named(call.name) &&
                                       parsed_count(parsed_child(node, "order_bys"), "orders")))
        return invoke_aggregate(binder, scope, node, &call);
    if (kind == FUNCTION_GENERATOR)
        return binder_fail(binder, node, ERR_INVALID,
                           "%s gives rows, so it must stand alone after SELECT, or in a LATERAL "
                           "VIEW",
                           call.name);
    if (!read_call(binder, scope, node, &call))
        return NULL;
    if (expansion_find(binder, call.name))
        return call.distinct || call.filter || call.ignore_nulls || call.within_group.count
                   ? binder_refuse(binder, node, "a macro with a clause of an aggregate")
                   : expansion_bind(binder, call.name, call.arguments);
    /* Hive has a function for each simple type, as in int(x). */
    DataType type;
    if (kind == FUNCTION_UNKNOWN && call.arguments.count == 1 && !call.distinct &&
        datatype_parse(call.name, &type, NULL) && !datatype_is_nested(type))
        return expr_cast(&binder->build, call.arguments.at[0], type);
    return function_call(&binder->build, &call);
}

bool invoke_is_generator(const json_t *node)
{
    return json_text_is(node, "class", "FUNCTION") && name_of(node) &&
           !parsed_name_of(node, "schema") && function_kind(name_of(node)) == FUNCTION_GENERATOR;
}

GPtrArray *invoke_generator(Binder *binder, const Scope *scope, const json_t *node,
                            const GPtrArray *names, Generator *generator)
{
    Build *build = &binder->build;
    Call call = {.name = name_of(node)};
    if (!call.name || !invoke_is_generator(node))
        return binder_fail(binder, node, ERR_INVALID,
                           "LATERAL VIEW needs a function that gives rows, such as explode");
    const Expr *rows =
        read_call(binder, scope, node, &call) ? function_generate(build, &call) : NULL;
    if (!rows)
        return binder_locate(binder, node);
    const Expr *row =
        expr_column(&binder->build, call.name, expr_member_type(build, rows->type, 0));
    g_autoptr(GPtrArray) members = datatype_members(row->type);
    if (names->len && names->len != members->len)
        return binder_fail(binder, node, ERR_INVALID,
                           "%s gives %u columns, and the number of names after AS is %u", call.name,
                           members->len, names->len);
    GPtrArray *fields = binder_list(binder);
    for (guint i = 0; i < members->len; i++) {
        const char *member = build_keep(build, g_strdup(((Column *)members->pdata[i])->name));
        const Expr *value = expr_field(build, row, member);
        if (!value)
            return binder_locate(binder, node);
        binder_field(binder, fields,
                     (Field){.name = names->len ? names->pdata[i] : member, .value = value});
    }
    generator->rows = rows;
    generator->row = row;
    return fields;
}
