#include "exec/worker/analyze.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "exec/worker/forward.h"
#include "exec/worker/scan/iceberg/lookup.h"
#include "exec/worker/shape.h"
#include "exec/worker/udf/zones.h"
#include "sql/query/translate.h"
#include "sql/write/write.h"
#include "store/catalog.h"
#include "store/rights.h"
#include "store/rows.h"

/* These rows pass through the server, as the executor of an admitted query cannot read them. */
#define MAX_CARRIED_ROWS 100000

typedef struct {
    Store *store;
    const Viewer *viewer;
    Duck *duck;
} Catalog;

/*
 * Rights come first, so that no error tells of a table, or its columns, to one who lacks them. As
 * in Hive, the right to read a view is enough for what it reads.
 */
static Table *find_table(void *data, const char *database, const char *name, bool in_view,
                         GError **error)
{
    const Catalog *catalog = data;
    if (!in_view)
        return rights_find_table(catalog->store, catalog->viewer, PRIVILEGE_SELECT, database, name,
                                 error);
    Table *table = catalog_find_table(catalog->store, database, name);
    if (!table)
        catalog_no_such_table(database, name, error);
    return table;
}

static Table *find_target(void *data, const char *database, const char *name, Privileges needed,
                          GError **error)
{
    const Catalog *catalog = data;
    Table *table = NULL;
    for (; needed; needed &= needed - 1) {
        g_clear_pointer(&table, table_free);
        table = rights_find_table(catalog->store, catalog->viewer, needed & -needed, database, name,
                                  error);
        if (!table)
            break;
    }
    return table;
}

static GPtrArray *find_partition_keys(void *data G_GNUC_UNUSED, const Table *table, GError **error)
{
    g_autoptr(IcebergMetadata) metadata = lookup_metadata(table, error);
    if (!metadata)
        return NULL;
    GPtrArray *keys = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < metadata->spec->count; i++) {
        const IcebergPartitionField *field = &metadata->spec->fields[i];
        g_autofree char *name = iceberg_schema_path(metadata->schema, field->source_id);
        if (name && field->transform.kind == TRANSFORM_IDENTITY)
            g_ptr_array_add(keys, text_fold(name));
    }
    return keys;
}

static Table *find_past(void *catalog, const Table *table, AsOf as_of, int64_t *snapshot_id,
                        GError **error)
{
    return lookup_past(((Catalog *)catalog)->duck, table, as_of, snapshot_id, error);
}

static bool is_system(const Table *table)
{
    return table_is_system(table);
}

static bool reads_only_system(const Translation *translation)
{
    for (guint i = 0; i < translation->scans->len; i++)
        if (!is_system(((Scan *)translation->scans->pdata[i])->table))
            return false;
    return translation->scans->len > 0 && !translation->write;
}

static void carry_row(json_t *row, void *rows)
{
    if (json_array_size(rows) <= MAX_CARRIED_ROWS)
        json_array_append(rows, row);
}

static json_t *describe_scan(const Catalog *catalog, const Scan *scan, bool carry_rows,
                             GError **error)
{
    const Table *table = scan->table;
    g_autoptr(json_t) entry = table_to_json(table);
    if (scan->is_past)
        json_object_set_new(entry, "snapshot_id", json_integer(scan->snapshot_id));
    if (is_system(table) && rows_are_private(table) && !catalog->viewer->admin)
        json_object_set_new(entry, "owner", json_string(catalog->viewer->user));
    if (scan->behind)
        json_object_set_new(entry, "behind",
                            json_sprintf("%s.%s", scan->behind->database, scan->behind->name));
    if (scan->largest_first)
        json_object_set_new(entry, "largest_first", json_true());
    if (scan->row_ids)
        json_object_set_new(entry, "row_ids", json_true());
    if (!is_system(table)) {
        json_object_set(entry, "filters", scan->filters);
    } else if (rows_are_live(catalog->store, table->name)) {
        json_object_set_new(entry, "live", json_true());
    } else if (carry_rows) {
        json_t *rows = json_array();
        json_object_set_new(entry, "rows", rows);
        rows_scan(catalog->store, table, catalog->viewer, carry_row, rows);
        if (json_array_size(rows) > MAX_CARRIED_ROWS) {
            error_set(error, ERR_LIMIT,
                      "%s.%s has over %d rows, too many for a query that also reads a table",
                      table->database, table->name, MAX_CARRIED_ROWS);
            return NULL;
        }
    } else {
        json_object_set_new(entry, "viewer", viewer_to_json(catalog->viewer));
    }
    return g_steal_pointer(&entry);
}

/* The vendor's guide has a query that takes a trigger's name for a field of a column. */
static void hint_at_misprint(const char *query, GError **error)
{
    g_autoptr(GRegex) misprint = g_regex_new("\\btrigger_name\\.(\\w+)", G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(misprint, query, 0, &match)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        error_hint(error, "To pick one trigger, write WHERE TRIGGER_NAME = '%s'.", name);
    }
}

static json_t *list_views(const Translation *translation)
{
    json_t *views = json_array();
    for (guint i = 0; i < translation->tables->len; i++) {
        const Table *table = translation->tables->pdata[i];
        if (table->format == FORMAT_VIEW)
            json_array_append_new(
                views, json_pack("{ss ss}", "database", table->database, "name", table->name));
    }
    return views;
}

static Translation *translate(const Translator *translator, const Viewer *viewer,
                              const json_t *request, GError **error)
{
    const char *text = json_text_of(request, "text");
    const json_t *into = json_object_get(request, "into");
    if (json_is_object(into))
        return write_translate_query(translator, text, into, error);
    WriteTranslator writer = {translator, find_target, find_partition_keys, !viewer->guarded};
    return write_is_statement(text) ? write_translate(&writer, text, error)
                                    : translate_query(translator, text, error);
}

static json_t *analyze(Duck *duck, Store *store, const json_t *request, GError **error)
{
    const char *query = json_text_of(request, "text");
    EngineSyntax syntax = duck_syntax(duck);
    SessionFacts facts = {json_text_of(request, "user"), json_text_of(request, "database"),
                          json_integer_of(request, "now"), zones_session()};
    g_autoptr(Viewer) viewer = viewer_from_json(json_object_get(request, "viewer"));
    if (json_text_of(request, "remote_catalog") && !write_is_statement(query) &&
        !forward_is_needless(request))
        return forward_analyze(store, viewer, request, error);
    Catalog catalog = {store, viewer, duck};
    Translator translator = {&syntax,
                             facts,
                             find_table,
                             &catalog,
                             find_past,
                             viewer->guarded,
                             json_flag_of(request, "in_time_travel")};
    g_autoptr(Translation) translation = translate(&translator, viewer, request, error);
    if (!translation) {
        hint_at_misprint(query, error);
        return NULL;
    }

    bool system_only = reads_only_system(translation);
    g_autoptr(json_t) tables = json_array();
    for (guint i = 0; i < translation->scans->len; i++) {
        json_t *entry = describe_scan(&catalog, translation->scans->pdata[i], !system_only, error);
        if (!entry)
            return NULL;
        json_array_append_new(tables, entry);
    }
    g_autofree char *sql = shape_for_wire(translation);
    return json_pack("{ss ss so sO so sO sb sb sO*}", "sql", sql, "marker", translation->marker,
                     "columns", columns_to_json(translation->columns), "tables", tables, "views",
                     list_views(translation), "barriers", translation->barriers, "system_only",
                     system_only, "used_now", translation->used_now, "write", translation->write);
}

/* It runs nothing but the parser, and that is quicker so. */
bool analyze_set_up(Duck *duck, GError **error)
{
    return duck_run(duck, "PRAGMA disable_optimizer", error);
}

json_t *analyze_query(Duck *duck, Store *store, const json_t *request, GError **error)
{
    g_autoptr(GError) fault = NULL;
    store_begin(store);
    g_autoptr(json_t) translation = analyze(duck, store, request, &fault);
    /* If the catalog could not be read, that is the cause of whatever else went wrong. */
    if (!store_end(store, error))
        return NULL;
    if (fault)
        g_propagate_error(error, g_steal_pointer(&fault));
    return g_steal_pointer(&translation);
}
