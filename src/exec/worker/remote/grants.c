#include "exec/worker/remote/grants.h"

#include <string.h>

#include "base/error.h"
#include "catalog/catalog.h"
#include "catalog/restrictions.h"
#include "exec/worker/remote/cursor.h"

/*
 * A grant is not enough where a policy holds, which leaves false, or on a materialized view whose
 * owner may not pass its sources on.
 */
static void look_closer(Store *store, const Viewer *viewer, const char *database,
                        TableListing listing, json_t *tables)
{
    g_autoptr(GPtrArray) names =
        catalog_list_tables(store, viewer, PRIVILEGE_SELECT, database, listing);
    for (guint i = 0; i < names->len; i++) {
        g_autoptr(Table) table = catalog_open_definition(store, viewer, PRIVILEGE_SELECT, database,
                                                         names->pdata[i], NULL);
        if (!table)
            json_object_del(tables, names->pdata[i]);
        else if (table->is_restricted)
            json_object_set_new(tables, names->pdata[i], json_false());
    }
}

json_t *remote_readable_tables(Store *store, const Viewer *viewer)
{
    Viewer lasting = viewer_without_session(viewer);
    lasting.skips_metastore = true;
    g_autoptr(json_t) policies = restrictions_list_all(store, &lasting);
    json_t *readable = json_object();
    g_autoptr(GPtrArray) databases = catalog_list_databases(store, &lasting);
    for (guint i = 0; i < databases->len; i++) {
        const char *database = databases->pdata[i];
        /* Ours show each user only their own part. Trino's information_schema shows everything. */
        if (database_is_system(database))
            continue;
        g_autoptr(GPtrArray) names =
            catalog_list_tables(store, &lasting, PRIVILEGE_SELECT, database, LIST_ALL);
        json_t *tables = json_object();
        for (guint j = 0; j < names->len; j++)
            json_object_set_new(tables, names->pdata[j], json_true());
        look_closer(store, &lasting, database,
                    json_array_size(policies) ? LIST_ALL : LIST_MATERIALIZED, tables);
        json_object_set_new(readable, database, tables);
    }
    return readable;
}

/* Trino's other catalogs are for its own access control to guard. */
static bool check_table(const ForwardRequest *request, const char *catalog, const json_t *table,
                        GError **error)
{
    const char *database = json_text_of(table, "schema");
    const char *name = json_text_of(table, "table");
    const char *ours = request->cluster->catalog;
    if (!catalog || !database || !name)
        return trino_nonsense(error, "a table has no name");
    if (g_str_equal(catalog, "system"))
        return error_set(error, ERR_DENIED,
                         "Permission denied: Trino's system catalog shows everyone's queries and "
                         "tables, so it is for administrators");
    if (g_ascii_strcasecmp(catalog, ours) != 0)
        return true;
    /* "orders$files" and its like tell about orders. */
    g_autofree char *base = g_strndup(name, strcspn(name, "$"));
    const json_t *tables = json_object_get(request->analysis->readable, database);
    if (json_is_false(json_object_get(tables, base)))
        return error_set(error, ERR_DENIED,
                         "Permission denied: %s may see only a part of %s.%s, and the cluster "
                         "would read all of it",
                         request->user, database, base);
    return json_flag_of(tables, base) ||
           error_set(error, ERR_DENIED, "Permission denied: %s has no SELECT privilege on %s.%s",
                     request->user, database, base);
}

static bool check_scans(const ForwardRequest *request, const char *text, GError **error)
{
    g_autoptr(json_t) plan = json_loads(text, JSON_ALLOW_NUL, NULL);
    const json_t *scans = json_object_get(plan, "inputTableColumnInfos");
    if (!json_is_array(scans))
        return trino_nonsense(error, "the plan does not list the query's tables");
    for (size_t i = 0; i < json_array_size(scans); i++) {
        const json_t *table = json_object_get(json_array_get(scans, i), "table");
        if (!check_table(request, json_text_of(table, "catalog"),
                         json_object_get(table, "schemaTable"), error))
            return false;
    }
    return true;
}

/* It looks inside strings and comments too, so that no way of quoting can hide a call. */
static bool may_call_table_function(const char *sql)
{
    return g_regex_match_simple("\\bTABLE\\s*(\\(|--|/\\*)", sql, G_REGEX_CASELESS | G_REGEX_RAW,
                                0);
}

bool remote_check_plan(Trino *trino, const ForwardRequest *request, GError **error)
{
    const char *sql = request->analysis->sql;
    if (may_call_table_function(sql))
        return error_set(error, ERR_DENIED,
                         "Permission denied: Trino does not tell what a table function reads, so "
                         "TABLE(...) is for administrators");
    g_autofree char *explain = g_strconcat("EXPLAIN (TYPE IO, FORMAT JSON)\n", sql, NULL);
    g_auto(Cursor) cursor = {.trino = trino, .lines_added = 1};
    g_autofree char *plan = NULL;
    for (bool sound = cursor_open(&cursor, explain, error); sound;
         sound = cursor_next(&cursor, error)) {
        const json_t *row = json_array_get(json_object_get(cursor.page, "data"), 0);
        if (!plan)
            plan = g_strdup(json_string_value(json_array_get(row, 0)));
        if (!cursor_has_next(&cursor))
            return check_scans(request, plan ? plan : "", error);
    }
    return false;
}

bool remote_check_references(Trino *trino, const ForwardRequest *request, const char *id,
                             GError **error)
{
    g_autofree char *path = g_strconcat("/v1/query/", id, NULL);
    g_autoptr(json_t) query = trino_get(trino, path, error);
    if (!query)
        return false;
    const json_t *tables = json_object_get(query, "referencedTables");
    if (!json_is_array(tables))
        return trino_nonsense(error, "the query's description does not list its tables");
    for (size_t i = 0; i < json_array_size(tables); i++) {
        const json_t *table = json_array_get(tables, i);
        if (!check_table(request, json_text_of(table, "catalog"), table, error))
            return false;
    }
    return true;
}
