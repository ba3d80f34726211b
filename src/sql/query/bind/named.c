#include "sql/query/bind/named.h"

#include <string.h>

#include "base/text.h"
#include "sql/query/bind/bounds.h"
#include "sql/query/bind/query.h"
#include "sql/query/bind/restriction.h"
#include "sql/query/bind/term.h"
#include "sql/query/bind/virtual.h"
#include "sql/query/bind/with.h"
#include "sql/query/bind/withheld.h"
#include "sql/query/expr/zoned.h"
#include "sql/query/print/expr.h"
#include "table/declaration.h"
#include "table/format.h"
#include "table/policy.h"

#define MAX_VIEW_DEPTH 32
/* A view is parsed again, and a table's files are listed again, at each use. */
#define TERMS_PER_USE 25

static Relation *use_entry(Binder *binder, WithEntry *entry)
{
    entry->node.uses++;
    if (!binder_charge(binder, entry->terms))
        return NULL;
    GPtrArray *fields = binder_list(binder);
    for (guint i = 0; i < entry->fields->len; i++) {
        const Field *field = entry->fields->pdata[i];
        Field use = {.table = entry->name, .name = field->name};
        if (!entry->node.query)
            use = (Field){field->database, field->table, field->name,
                          .needs_table = field->needs_table, .is_repeat = field->is_repeat};
        use.withheld = field->withheld;
        use.value = expr_column(&binder->build, field->name, field->value->type);
        binder_field(binder, fields, use);
    }
    Source source = {
        .kind = SOURCE_ENTRY, .columns = binder_values(binder, fields), .entry = &entry->node};
    return binder_source(binder, source, fields);
}

static guint add_scan(Binder *binder, const Table *table)
{
    GPtrArray *scans = binder->result->scans;
    Scan *scan = g_new(Scan, 1);
    *scan = (Scan){.table = table, .filters = scan_filters_new()};
    g_ptr_array_add(scans, scan);
    return scans->len - 1;
}

/* All that is stored. */
static Relation *scan_table(Binder *binder, const Table *table)
{
    guint index = add_scan(binder, table);
    /* A value in a file of text may be misspelt. */
    binder->fallible_steps += table->location && formats[table->format].is_text;
    Scanned *scanned = build_new(&binder->build, Scanned, 1);
    GPtrArray *fields = binder_list(binder);
    for (guint i = 0; i < table->columns->len; i++) {
        const Column *column = table->columns->pdata[i];
        binder_field(binder, fields,
                     (Field){.database = table->database,
                             .table = table->name,
                             .name = column->name,
                             .value = expr_column(&binder->build, column->name, column->type),
                             .scanned = scanned});
    }
    Source source = {.kind = SOURCE_SCAN,
                     .columns = binder_values(binder, fields),
                     .scan = {.table = table, .index = index}};
    Relation *rows = binder_source(binder, source, fields);
    if (rows)
        *scanned = (Scanned){.source = rows->source, .virtuals = binder_list(binder)};
    return rows;
}

Relation *named_table(Binder *binder, const Table *table)
{
    Restriction restriction = restriction_begin(binder, table);
    return restriction_apply(binder, &restriction, scan_table(binder, table));
}

Relation *named_changed_rows(Binder *binder, const Table *table, ChangedRows *changed)
{
    Restriction restriction = restriction_begin(binder, table);
    Relation *rows = scan_table(binder, table);
    if (!rows)
        return NULL;
    Exprs columns = rows->source->columns;
    Exprs ids = virtual_row_ids(binder, rows->source);
    changed->first = rows->fields->pdata[0];
    changed->row = (OldRow){columns, ids.at[0], ids.at[1]};
    restriction.changed = &changed->row;
    rows = restriction_apply(binder, &restriction, rows);
    return withheld_mark(binder, table, rows);
}

/* A materialized view has its query's names, though not always in their order. */
static const Field *find_stored_field(Binder *binder, const Relation *query, const Column *column)
{
    const Field *field = NULL;
    return scope_find(query->fields, column->name, &field) == 1
               ? field
               : binder_fail(binder, NULL, ERR_INVALID, "its query no longer gives the column %s",
                             column->name);
}

/* A view keeps the columns that its stars had when it was made, wherever they now stand. */
static const Field *find_view_field(Binder *binder, const Table *view, const Relation *query,
                                    guint place)
{
    if (table_is_materialized(view))
        return find_stored_field(binder, query, view->columns->pdata[place]);
    const char *name =
        json_text_of(view->view_fields, ((Column *)view->columns->pdata[place])->name);
    const Field *field = NULL;
    if (query->has_star && scope_find(query->fields, name, &field) == 1)
        return field;
    if (query->fields->len != view->columns->len)
        return binder_fail(binder, NULL, ERR_INVALID,
                           "it has %u columns, and its query now gives %u", view->columns->len,
                           query->fields->len);
    field = query->fields->pdata[place];
    if (query->has_star && g_strcmp0(field->name, name) != 0)
        return binder_fail(binder, NULL, ERR_INVALID, "its query no longer gives the column %s",
                           name);
    return field;
}

/* Whether the engine's cast keeps each value, or else fails. */
static bool keeps_values(DataType from, DataType to)
{
    return (from.kind == TYPE_DECIMAL && to.kind == TYPE_DECIMAL && from.scale <= to.scale) ||
           (from.kind == TYPE_FLOAT && to.kind == TYPE_DOUBLE) ||
           (from.kind == TYPE_DATE && to.kind == TYPE_TIMESTAMP);
}

/* Gives the fields of the view, and `query` a step with any casts that they need. */
static GPtrArray *fit_view(Binder *binder, const Table *view, Relation *query)
{
    GPtrArray *fields = binder_list(binder);
    GPtrArray *casts = binder_list(binder);
    for (guint i = 0; i < view->columns->len; i++) {
        const Column *column = view->columns->pdata[i];
        const Field *field = find_view_field(binder, view, query, i);
        if (!field)
            return NULL;
        g_autofree char *declared = datatype_format(column->type);
        g_autofree char *found = datatype_format(field->value->type);
        bool is_same = g_str_equal(declared, found);
        bool is_stored = table_is_materialized(view);
        if (!is_same && !is_stored && !keeps_values(field->value->type, column->type))
            return binder_fail(binder, NULL, ERR_INVALID,
                               "its column %s is %s, and its query now gives %s", column->name,
                               declared, found);
        const Expr *value =
            is_same ? field->value : expr_column(&binder->build, column->name, column->type);
        const Expr *cast = is_stored ? expr_cast(&binder->build, field->value, column->type)
                                     : expr_new(&binder->build, EXPR_EXACT_CAST, column->type,
                                                EXPRS(field->value));
        if (!cast)
            return NULL;
        if (!is_same)
            binder_define(binder, casts, cast, value);
        binder_field(binder, fields,
                     (Field){.database = view->database,
                             .table = view->name,
                             .name = column->name,
                             .value = value});
    }
    if (casts->len) {
        query->query = binder_select(binder, binder_subquery(binder, query->query), NO_EXPRS);
        query->query->select.keeps_input = true;
        query->query->select.items = casts;
    }
    return fields;
}

bool named_check_nesting(Binder *binder, const Table *view)
{
    unsigned depth = 0;
    for (const Script *script = binder->script; script->view; script = script->user, depth++)
        if (g_str_equal(script->view->database, view->database) &&
            g_str_equal(script->view->name, view->name))
            return error_set(binder->build.error, ERR_INVALID,
                             "the view %s.%s is recursive: it reads itself", view->database,
                             view->name);
    return depth < MAX_VIEW_DEPTH ||
           error_set(binder->build.error, ERR_LIMIT, "views nest at most %d deep", MAX_VIEW_DEPTH);
}

/* The view whose rights the text has. A temporary one is the user's own text, and lends none. */
static const Table *lender(const Binder *binder)
{
    const Table *view = binder->script->view;
    return view && !view->session ? view : NULL;
}

Relation *named_hide(Binder *binder, const Restriction *behind, QueryNode *query, Exprs columns,
                     GPtrArray *fields)
{
    const GPtrArray *scans = binder->result->scans;
    for (guint i = behind->first_scan; binder->translator->guards_views && i < scans->len; i++)
        ((Scan *)scans->pdata[i])->behind = behind->table;
    Source source = {.kind = SOURCE_VIEW,
                     .columns = columns,
                     .query = query,
                     .view = {.table = behind->table,
                              .is_nested = lender(binder) != NULL,
                              .can_fail = binder->fallible_steps > behind->fallible_steps}};
    return binder_source(binder, source, fields);
}

static Relation *use_view(Binder *binder, const Table *view, const json_t *node)
{
    if (!named_check_nesting(binder, view))
        return NULL;
    Restriction restriction = restriction_begin(binder, view);
    const Place *use = binder->view_use = binder_place(binder, node);
    Manner *manner = &binder->build.facts.manner, readers = *manner;
    *manner = manner_from_json(json_object_get(view->declaration, DECLARED_MANNER));
    Relation *query = query_bind_text(binder, view->view_text, view);
    *manner = readers;
    binder->view_use = use->use;
    GPtrArray *fields = query ? fit_view(binder, view, query) : NULL;
    if (fields && view->session)
        return binder_source(binder, (Source){.kind = SOURCE_SUBQUERY, .query = query->query},
                             fields);
    if (fields) {
        Relation *rows =
            named_hide(binder, &restriction, query->query, binder_values(binder, fields), fields);
        /* One trial, of the outer barrier, does for both. */
        if (rows && view->policies)
            rows->source->view.is_nested = true;
        return restriction_apply(binder, &restriction, rows);
    }
    /* The position so far is in the view's text. Only the user's is added to it. */
    binder_blame_view(binder, view);
    binder->located = binder->script->view != NULL;
    return NULL;
}

/* Views that get the same text here may read the same. */
static const char *name_rights(Binder *binder, const Table *view)
{
    if (!view)
        return "-";
    const char *owner = view->owner ? view->owner : "";
    g_autofree char *lenders =
        json_dumps(json_object_get(view->declaration, TABLE_LENDERS), JSON_SORT_KEYS);
    return build_text(&binder->build, "%s %d %d %d %zu %s", lenders ? lenders : "{}", view->catalog,
                      view->is_passed_on, json_flag_of(view->declaration, DECLARED_TRUSTED),
                      strlen(owner), owner);
}

static const Table *find_table(Binder *binder, const char *database, const char *name)
{
    const Translator *translator = binder->translator;
    database = build_keep(&binder->build, text_fold(database));
    name = build_keep(&binder->build, text_fold(name));
    const char *asker = name_rights(binder, lender(binder));
    const char *key = build_keep(
        &binder->build, g_strdup_printf("%s %zu %s%s", asker, strlen(database), database, name));
    /* In a policy, it is that policy's author whom other policies restrict. */
    if (lender(binder) && lender(binder)->reader)
        key = build_keep(&binder->build,
                         g_strdup_printf("%p %s", (void *)lender(binder)->reader, key));
    Table *table = g_hash_table_lookup(binder->tables, key);
    if (table)
        return table;
    table = translator->find_table(translator->catalog, database, name, lender(binder),
                                   binder->build.error);
    if (!table)
        return NULL;
    g_ptr_array_add(binder->result->tables, table);
    g_hash_table_insert(binder->tables, (char *)key, table);
    binder->written_bytes += table->view_text ? strlen(table->view_text) : 0;
    return table;
}

static const char *default_database(const Binder *binder)
{
    const Table *view = binder->script->view;
    return view ? view->view_database : binder->build.facts.database;
}

Relation *named_source(Binder *binder, const json_t *node)
{
    const Script *script = binder->script;
    const char *database = parsed_name_of(node, "schema_name");
    const char *name = parsed_name_of(node, "table_name");
    if (parsed_name_of(node, "catalog_name"))
        return binder_refuse(binder, node, "a three-part table name");
    if (!name)
        return binder_refuse(binder, node, "a keyword as a name, without backticks,");
    for (WithEntry *entry = script->entries; entry && !database; entry = entry->previous)
        if (strcmp(entry->name, name) == 0)
            return use_entry(binder, entry);
    if (!database)
        database = default_database(binder);
    const Table *table = find_table(binder, database, name);
    if (!table || !binder_charge(binder, TERMS_PER_USE))
        return NULL;
    if (binder->changed && binder->changed->node == node)
        return named_changed_rows(binder, table, binder->changed);
    return withheld_mark(binder, table,
                         table->format == FORMAT_VIEW || table->has_restricted_source
                             ? use_view(binder, table, node)
                             : named_table(binder, table));
}

static bool bind_as_of(Binder *binder, const json_t *form, AsOf *as_of)
{
    Scope scope = {.fields = binder_list(binder), .clause = "AS OF"};
    const json_t *node = parsed_at(form, "children", 0);
    binder->build.in_time_travel = true;
    binder->build.origin = NULL;
    const Expr *value = term_bind(binder, &scope, node);
    binder->build.in_time_travel = false;
    if (!value)
        return false;
    as_of->is_time = json_text_is(form, "function_name", FORM_TIME);
    bool fits = datatype_is_text(value->type) ||
                (as_of->is_time ? datatype_is_time(value->type) : datatype_is_integer(value->type));
    if (!fits || !value->is_constant)
        return binder_fail(binder, node, ERR_INVALID, "%s",
                           as_of->is_time ? "SYSTEM_TIME AS OF takes a constant timestamp"
                                          : "SYSTEM_VERSION AS OF takes a snapshot's id");
    value = zoned_moment_text(&binder->build, value);
    if (!value)
        return false;
    /* The snapshot decides the table's columns, so the engine must work this out at once. */
    g_auto(Printer) printer;
    bounds_init_printer(binder, &printer);
    as_of->sql = print_expr(&printer, value);
    return bounds_check_printer(binder, &printer, binder->script->text->source);
}

bool named_is_past(const json_t *node)
{
    const json_t *form = parsed_at(parsed_child(node, "function"), "children", 0);
    return json_text_is(form, "function_name", FORM_TIME) ||
           json_text_is(form, "function_name", FORM_VERSION);
}

/* The table whose name has a clause for its argument. */
static const Table *find_called(Binder *binder, const json_t *node, const char *clause)
{
    const json_t *call = parsed_child(node, "function");
    const char *database = parsed_name_of(call, "schema");
    const char *name = parsed_name_of(call, "function_name");
    if (parsed_name_of(call, "catalog"))
        return binder_refuse(binder, node, "a three-part table name");
    for (WithEntry *entry = binder->script->entries; entry && !database; entry = entry->previous)
        if (strcmp(entry->name, name) == 0)
            return binder_refuse(binder, node,
                                 build_text(&binder->build, "%s on a WITH entry", clause));
    const Table *table = find_table(binder, database ? database : default_database(binder), name);
    if (table && table->has_restricted_source)
        return restriction_refuse(binder, node, table, clause);
    return table && binder_charge(binder, TERMS_PER_USE) ? table : NULL;
}

Relation *named_to_sample(Binder *binder, const json_t *node)
{
    const Table *table = find_called(binder, node, "TABLESAMPLE");
    if (table && table_is_view(table))
        return binder_refuse(binder, node, "TABLESAMPLE on a view");
    return table ? withheld_mark(binder, table, named_table(binder, table)) : NULL;
}

Relation *named_past(Binder *binder, const json_t *node)
{
    const Table *table = find_called(binder, node, "AS OF");
    AsOf as_of = {0};
    if (!table ||
        !bind_as_of(binder, parsed_at(parsed_child(node, "function"), "children", 0), &as_of))
        return NULL;
    const Translator *translator = binder->translator;
    int64_t snapshot_id = 0;
    Table *past =
        translator->find_past(translator->catalog, table, as_of, &snapshot_id, binder->build.error);
    if (!past)
        return NULL;
    g_ptr_array_add(binder->result->tables, past);
    Restriction restriction = restriction_begin(binder, table);
    restriction.former_names = past->former_names;
    Relation *relation = scan_table(binder, past);
    Scan *scan = binder->result->scans->pdata[binder->result->scans->len - 1];
    scan->is_past = true;
    scan->snapshot_id = snapshot_id;
    relation = restriction_apply(binder, &restriction, relation);
    return withheld_mark(binder, past, relation);
}
