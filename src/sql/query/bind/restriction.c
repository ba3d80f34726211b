#include "sql/query/bind/restriction.h"

#include "sql/query/bind/expansion.h"
#include "sql/query/bind/named.h"
#include "sql/query/bind/term.h"
#include "sql/query/bind/virtual.h"
#include "sql/stored.h"
#include "table/declaration.h"
#include "table/policy.h"

typedef struct {
    Binder *binder;
    const Restriction *restriction;
    const GPtrArray *fields; /* of the rows, with their real values */
    QueryNode *query;        /* that gives what the user sees */
} Screen;

Restriction restriction_begin(const Binder *binder, const Table *table)
{
    return (Restriction){.table = table,
                         .first_scan = binder->result->scans->len,
                         .fallible_steps = binder->fallible_steps};
}

void *restriction_refuse(Binder *binder, const json_t *node, const Table *table, const char *what)
{
    return binder_fail(binder, node, ERR_DENIED,
                       "Permission denied: %s is not allowed on %s.%s, as a row filter or column "
                       "mask applies to you",
                       what, table->database, table->name);
}

/* The field that is, or was, the column of that name. NULL if there is none. */
static const Field *find_field(const Screen *screen, const char *name)
{
    const json_t *former_names = screen->restriction->former_names;
    const Field *field = NULL;
    name = former_names ? json_text_of(former_names, name) : name;
    return name && scope_find(screen->fields, name, &field) == 1 ? field : NULL;
}

/* The columns that the policy uses, under the names and with the types that it was made with. */
static GPtrArray *list_fields(const Screen *screen, const AccessPolicy *policy)
{
    Binder *binder = screen->binder;
    const Table *table = screen->restriction->table;
    const json_t *qualifier = json_object_get(policy->context, CONTEXT_QUALIFIER);
    GPtrArray *fields = binder_list(binder);
    const char *written = NULL;
    json_t *entry = NULL;
    json_object_foreach (json_object_get(policy->context, CONTEXT_COLUMNS), written, entry) {
        int place = policy_find_column(table, entry);
        const Column *column = place < 0 ? NULL : table->columns->pdata[place];
        const Field *field = column ? find_field(screen, column->name) : NULL;
        if (!field)
            return binder_fail(binder, NULL, ERR_INVALID, "its column %s is gone", written);
        const Expr *value = field->value;
        if (screen->restriction->former_names &&
            !(value = expr_cast(&binder->build, value, column->type)))
            return NULL;
        binder_field(binder, fields,
                     (Field){.database = json_text_of(qualifier, "database"),
                             .table = json_text_of(qualifier, "name"),
                             .name = written,
                             .value = value});
    }
    return fields;
}

/* The policy as a view of its author's, whose rights its subqueries then have. */
static const Table *stand_in_for(Binder *binder, const AccessPolicy *policy)
{
    g_autofree char *name =
        g_strdup_printf("%s (%s %s)", policy->table, policy_noun(policy), policy->name);
    Table *view = table_new(policy->database, name);
    view->owner = g_strdup(policy->author);
    view->view_text = g_strdup(policy->expression);
    view->view_database = g_strdup(json_text_of(policy->context, CONTEXT_DATABASE));
    view->reader = json_incref(json_object_get(policy->context, CONTEXT_AUTHOR));
    view->is_passed_on = true;
    json_object_set_new(view->declaration, DECLARED_TRUSTED,
                        json_boolean(json_flag_of(view->reader, "admin")));
    g_ptr_array_add(binder->result->tables, view);
    return view;
}

static bool add_filter(const Screen *screen, const Scope *scope, const json_t *node)
{
    Predicate *where = &screen->query->select.where, added = {0};
    if (!term_predicate(screen->binder, scope, node, &added))
        return false;
    if (where->value) {
        g_ptr_array_extend(added.conjuncts, where->conjuncts, NULL, NULL);
        added.value = expr_connect(&screen->binder->build, "AND", EXPRS(where->value, added.value));
    }
    *where = added;
    return added.value != NULL;
}

static bool add_mask(const Screen *screen, const Scope *scope, const json_t *node,
                     const char *column)
{
    Binder *binder = screen->binder;
    guint place = 0;
    if (!g_ptr_array_find((GPtrArray *)screen->fields, find_field(screen, column), &place))
        return binder_fail(binder, NULL, ERR_INVALID, "its column %s is gone", column);
    Definition *item = screen->query->select.items->pdata[place];
    DataType type = item->column->type;
    const Expr *value = term_bind(binder, scope, node);
    if (value && !stored_suits(value->type, type))
        return binder_fail(binder, NULL, ERR_INVALID, "it gives %s, and the column %s is %s",
                           expr_type_name(&binder->build, value->type), column,
                           expr_type_name(&binder->build, type));
    item->value = expr_cast(&binder->build, value, type);
    binder->fallible_steps += item->value && item->value->may_fail;
    return item->value != NULL;
}

static bool bind_text(const Screen *screen, const AccessPolicy *policy)
{
    Binder *binder = screen->binder;
    Script script = {
        .view = stand_in_for(binder, policy), .user = binder->script, .is_macro = true};
    Scope scope = {.clause = policy->column ? "a column mask" : "a row filter"};
    if (!named_check_nesting(binder, script.view) || !(scope.fields = list_fields(screen, policy)))
        return false;
    const json_t *node = expansion_parse(binder, policy->expression, &script);
    if (!node)
        return false;
    Script *user = binder->script;
    /* No position in the policy's text is one in the user's. */
    Place use = {.view = user->view, .use = binder->view_use};
    binder->view_use = build_copy(&binder->build, use);
    binder->script = &script;
    bool is_bound = policy->column ? add_mask(screen, &scope, node, policy->column)
                                   : add_filter(screen, &scope, node);
    binder->script = user;
    binder->view_use = use.use;
    return is_bound;
}

/* The cause may quote the policy or name what it reads, which are not the user's to see. */
static bool explain_failure(Binder *binder, const AccessPolicy *policy)
{
    GError **error = binder->build.error;
    if (json_flag_of(policy->context, CONTEXT_TRIAL)) {
        g_prefix_error(error, "The %s %s cannot be made: ", policy_noun(policy), policy->name);
    } else {
        g_clear_error(error);
        error_set(error, ERR_DENIED, "Permission denied: the %s %s on %s.%s cannot be applied",
                  policy_noun(policy), policy->name, policy->database, policy->table);
        error_hint(error, "Whoever creates it again is told the cause.");
    }
    binder->located = true;
    return false;
}

/* An engine has one time zone for a whole query, so another could move what the policy lets by. */
static bool check_zone(Binder *binder, const AccessPolicy *policy)
{
    const char *zone = json_text_of(policy->context, CONTEXT_ZONE);
    if (g_strcmp0(zone, zone_name(binder->build.facts.zone)) == 0)
        return true;
    binder->located = true;
    error_set(binder->build.error, ERR_DENIED,
              "Permission denied: the %s %s on %s.%s works with times, and holds only in the time "
              "zone that it was made in",
              policy_noun(policy), policy->name, policy->database, policy->table);
    return error_hint(binder->build.error, "Use SET TIME ZONE %s.", zone);
}

/* Nothing of the session reaches it but the name of the one whom it restricts. */
static bool bind_policy(const Screen *screen, AccessPolicy policy)
{
    Binder *binder = screen->binder;
    Build *build = &binder->build;
    const char *reader = json_text_of(screen->restriction->table->reader, "user");
    SessionFacts facts = build->facts;
    bool used_now = build->used_now, in_time_travel = build->in_time_travel;
    size_t timed_steps = binder->timed_steps;
    build->facts.user = reader ? reader : binder->translator->viewer;
    build->facts.proxy = NULL; /* or user() would show the user what is meant for the proxy */
    build->facts.database = json_text_of(policy.context, CONTEXT_DATABASE);
    build->facts.manner = manner_from_json(json_object_get(policy.context, CONTEXT_MANNER));
    build->used_now = build->in_time_travel = false;
    bool is_bound = bind_text(screen, &policy);
    bool is_timed = build->used_now || binder->timed_steps > timed_steps;
    build->facts = facts;
    build->used_now |= used_now;
    build->in_time_travel = in_time_travel;
    return is_bound ? !is_timed || check_zone(binder, &policy) : explain_failure(binder, &policy);
}

static bool is_still_there(const json_t *former_names, const char *name)
{
    const char *present = NULL;
    json_t *former = NULL;
    json_object_foreach ((json_t *)former_names, present, former)
        if (g_str_equal(json_string_value(former), name))
            return true;
    return false;
}

/* No mask can be set on a column that has been dropped, so one who has any is shown none of it. */
static void blank_dropped_columns(const Screen *screen)
{
    const json_t *former_names = screen->restriction->former_names;
    for (guint i = 0; former_names && i < screen->fields->len; i++) {
        Definition *item = screen->query->select.items->pdata[i];
        if (!is_still_there(former_names, ((Field *)screen->fields->pdata[i])->name))
            item->value = expr_null(&screen->binder->build, item->column->type);
    }
}

static bool bind_policies(const Screen *screen)
{
    const json_t *policies = screen->restriction->table->policies;
    bool masks = false;
    for (size_t i = 0; i < json_array_size(policies); i++) {
        AccessPolicy policy = policy_at(policies, i);
        if (policy.column && policy_find_mask(policies, policy.column) != (int)i)
            continue;
        if (!bind_policy(screen, policy))
            return false;
        masks |= policy.column != NULL;
    }
    if (masks)
        blank_dropped_columns(screen);
    return true;
}

static const Expr *pass_on(const Screen *screen, const Expr *value)
{
    const Expr *column = expr_column(&screen->binder->build, value->text, value->type);
    binder_define(screen->binder, screen->query->select.items, value, column);
    return column;
}

/* These pass the barrier as further columns, which no name of the user's finds. */
static void pass_on_old_row(const Screen *screen, OldRow *row)
{
    const Expr **columns = build_new(&screen->binder->build, const Expr *, row->columns.count);
    for (size_t i = 0; i < row->columns.count; i++) {
        const Definition *item = screen->query->select.items->pdata[i];
        columns[i] =
            item->value == row->columns.at[i] ? item->column : pass_on(screen, row->columns.at[i]);
    }
    row->columns.at = columns;
    row->file = pass_on(screen, row->file);
    row->position = pass_on(screen, row->position);
}

static Exprs list_columns(const Screen *screen)
{
    const GPtrArray *items = screen->query->select.items;
    GPtrArray *columns = binder_list(screen->binder);
    for (guint i = 0; i < items->len; i++)
        g_ptr_array_add(columns, (Expr *)((Definition *)items->pdata[i])->column);
    return exprs_of(columns);
}

Relation *restriction_apply(Binder *binder, const Restriction *restriction, Relation *rows)
{
    const Table *table = restriction->table;
    if (!rows || !table->policies)
        return rows;
    Screen screen = {binder, restriction, rows->fields,
                     binder_select(binder, rows->source, NO_EXPRS)};
    for (guint i = 0; i < rows->fields->len; i++)
        pass_on(&screen, ((Field *)rows->fields->pdata[i])->value);
    GPtrArray *others = binder->subqueries;
    binder->subqueries = screen.query->subqueries = binder_list(binder);
    bool is_bound = bind_policies(&screen);
    binder->subqueries = others;
    if (!is_bound)
        return NULL;
    if (restriction->changed)
        pass_on_old_row(&screen, restriction->changed);
    screen.query->columns = list_columns(&screen);
    for (guint i = 0; i < rows->fields->len; i++) {
        Field *field = rows->fields->pdata[i];
        field->value = screen.query->columns.at[i];
        if (field->scanned)
            ((Scanned *)field->scanned)->is_restricted = true;
    }
    return named_hide(binder, restriction, screen.query, screen.query->columns, rows->fields);
}
