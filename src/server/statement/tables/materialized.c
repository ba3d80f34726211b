/*
 * A view's sources map "database.name" to {database, name, id}, with `snapshot` and `schema` for an
 * Iceberg table and `query` for a view. Other tables have no versions to compare.
 */
#include "server/statement/tables/materialized.h"

#include "base/error.h"
#include "catalog/catalog.h"
#include "server/statement/tables/contents.h"
#include "server/statement/tables/findings.h"
#include "store/ancestry.h"
#include "store/delegation.h"
#include "table/declaration.h"
#include "table/properties.h"

static json_t *add_source(json_t *sources, const char *database, const char *name, int64_t id)
{
    g_autofree char *key = g_strjoin(".", database, name, NULL);
    json_t *source =
        json_pack("{ss ss sI}", "database", database, "name", name, "id", (json_int_t)id);
    json_object_set_new(sources, key, source);
    return source;
}

static IcebergMetadata *load(const Task *task, const char *location, const char *metadata_location,
                             GError **error)
{
    g_autoptr(Storage) storage = storage_with(task->data_dirs, location);
    return iceberg_metadata_load(metadata_location, storage, error);
}

bool materialized_note_tables(Task *task, GError **error)
{
    Findings *findings = findings_of(task);
    const GPtrArray *scans = task->analysis->scans;
    if (task->table->view_text && task->analysis->has_policies)
        return error_set(
            error, ERR_DENIED,
            "Permission denied: %s may not fill a materialized view from rows to which "
            "a row filter or column mask applies",
            task->viewer->user);
    findings->sources = json_object();
    for (size_t i = 0; task->table->view_text && i < scans->len; i++) {
        const Table *table = ((const ScanSpec *)scans->pdata[i])->table;
        json_t *source = add_source(findings->sources, table->database, table->name, table->id);
        if (!table->metadata_location)
            continue;
        g_autoptr(IcebergMetadata) metadata =
            load(task, table->location, table->metadata_location, error);
        if (!metadata)
            return false;
        json_object_set_new(source, "snapshot",
                            json_integer(iceberg_metadata_current_id(metadata)));
        json_object_set_new(source, "schema", json_integer(metadata->schema->id));
    }
    for (guint i = 0; i < task->analysis->views->len; i++) {
        const FullName *view = task->analysis->views->pdata[i];
        json_object_set_new(add_source(findings->sources, view->database, view->name, 0), "query",
                            json_null());
    }
    return true;
}

static Table *find_source(Store *store, const Table *view, const json_t *source)
{
    return catalog_open_source(store, &(Viewer){0}, view, json_text_of(source, "database"),
                               json_text_of(source, "name"), NULL);
}

static json_t *query_digest(const Table *view)
{
    const json_t *manner = json_object_get(view->declaration, DECLARED_MANNER);
    g_autofree char *settings =
        json_object_size(manner) ? json_dumps(manner, JSON_SORT_KEYS) : NULL;
    g_autofree char *query = g_strconcat(view->view_text ? view->view_text : "", settings, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, query, -1);
    return json_string(digest);
}

void materialized_record(const Task *task, Store *store, Table *view)
{
    Findings *findings = findings_of(task);
    const char *key = NULL;
    json_t *source = NULL;
    json_object_foreach (findings->sources, key, source) {
        g_autoptr(Table) read =
            json_object_get(source, "query") ? find_source(store, view, source) : NULL;
        if (read) {
            json_object_set_new(source, "id", json_integer(read->id));
            json_object_set_new(source, "query", query_digest(read));
        }
    }
    json_decref(view->view_sources);
    view->view_sources = json_incref(findings->sources);
    json_object_update(view->declaration, task->analysis->reads);
    delegation_enrol(store, task->viewer->user, task->viewer->groups);
}

void materialized_look_up(Task *task, Store *store)
{
    Findings *findings = findings_of(task);
    const char *key = NULL;
    json_t *source = NULL;
    findings->sources = json_object();
    json_object_foreach (task->table->view_sources, key, source) {
        g_autoptr(Table) table = find_source(store, task->table, source);
        if (!table)
            continue;
        json_t *now =
            json_pack("{sI ss* ss* so}", "id", (json_int_t)table->id, "location", table->location,
                      "metadata_location", table->metadata_location, "query", query_digest(table));
        json_object_set_new(findings->sources, key, now);
    }
}

/* Compaction makes a snapshot with the same rows. */
static bool has_same_rows(const IcebergMetadata *metadata, int64_t snapshot_id)
{
    int64_t id = iceberg_metadata_current_id(metadata);
    for (guint steps = 0; id != snapshot_id && steps < metadata->snapshots->len; steps++) {
        const IcebergSnapshot *snapshot = iceberg_metadata_snapshot(metadata, id);
        if (!snapshot || !json_text_is(snapshot->summary, "operation", "replace"))
            break;
        id = snapshot->parent_id;
    }
    return id == snapshot_id;
}

typedef enum { SOURCE_SAME, SOURCE_UNKNOWN, SOURCE_CHANGED } SourceState;

static SourceState compare(const Task *task, const json_t *then, const json_t *now)
{
    if (!now || json_integer_of(then, "id") != json_integer_of(now, "id"))
        return SOURCE_CHANGED;
    if (json_object_get(then, "query"))
        return json_equal(json_object_get(then, "query"), json_object_get(now, "query"))
                   ? SOURCE_SAME
                   : SOURCE_CHANGED;
    g_autoptr(IcebergMetadata) metadata = json_object_get(then, "snapshot")
                                              ? load(task, json_text_of(now, "location"),
                                                     json_text_of(now, "metadata_location"), NULL)
                                              : NULL;
    if (!metadata)
        return SOURCE_UNKNOWN;
    return metadata->schema->id == json_integer_of(then, "schema") &&
                   has_same_rows(metadata, json_integer_of(then, "snapshot"))
               ? SOURCE_SAME
               : SOURCE_CHANGED;
}

char *materialized_staleness(const Task *task)
{
    const json_t *recorded = task->table->view_sources;
    g_autoptr(GPtrArray) names = properties_sorted_names(recorded);
    const char *unknown = NULL;
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (json_flag_of(json_object_get(recorded, name), SOURCE_INDIRECT))
            continue;
        SourceState state = compare(task, json_object_get(recorded, name),
                                    json_object_get(findings_of(task)->sources, name));
        /* A grant on a view does not show what lies behind it. */
        const char *shown = task->viewer->guarded ? "a source" : name;
        if (state == SOURCE_CHANGED)
            return g_strdup_printf("Yes: %s has changed", shown);
        if (state == SOURCE_UNKNOWN)
            unknown = shown;
    }
    return unknown ? g_strdup_printf("Unknown: %s has no snapshots to compare", unknown)
                   : g_strdup("No");
}
