#include "exec/worker/forward.h"

#include <string.h>

#include "base/error.h"
#include "catalog/catalog.h"
#include "exec/worker/remote/grants.h"
#include "sql/remote.h"

#define LOCAL_HINT "Run it after SET hive.execution.engine=duckdb."

static const char *database_of(const RemoteName *name, const AnalyzeRequest *request)
{
    return name->database ? name->database : request->database;
}

static bool is_system(const RemoteName *name, const AnalyzeRequest *request)
{
    return !name->catalog && database_is_system(database_of(name, request));
}

bool forward_is_needless(const AnalyzeRequest *request)
{
    const char *text = request->text;
    g_autoptr(GArray) names = remote_find_tables(text);
    for (guint i = 0; i < names->len; i++)
        if (!is_system(&g_array_index(names, RemoteName, i), request))
            return false;
    /* JDBC's getSchema asks for current_database(), which Trino does not have. */
    return names->len > 0 || remote_calls(text, "current_database") ||
           remote_is_connection_check(text);
}

static bool refuse(const char *database, const char *name, const char *what, GError **error)
{
    error_set(error, ERR_UNSUPPORTED, "%s.%s is %s, which the cluster cannot read", database, name,
              what);
    return error_hint(error, LOCAL_HINT);
}

/* Adds the table if it is one of ours. Of one that is missing, the cluster will tell. */
static bool add_table(Survey *survey, const char *database, const char *name, GPtrArray *tables,
                      GError **error)
{
    if (database_is_system(database))
        return refuse(database, name, "a view of the system", error);
    g_autoptr(GError) fault = NULL;
    g_autoptr(Table) table = survey_open(survey, NULL, PRIVILEGE_SELECT, database, name, &fault);
    if (!table && error_code(fault) != ERR_TABLE_NOT_FOUND) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return false;
    }
    if (table && table->is_restricted) {
        error_set(error, ERR_DENIED,
                  "Permission denied: you may see only a part of %s.%s, and the cluster would read "
                  "all of it",
                  database, name);
        return error_hint(error, LOCAL_HINT);
    }
    if (table && table->session)
        return refuse(database, name, "a temporary table", error);
    if (table && table->format != FORMAT_ICEBERG)
        return refuse(database, name,
                      table_is_view(table) ? "a view" : "a table in another format than Iceberg",
                      error);
    if (table)
        g_ptr_array_add(tables, g_steal_pointer(&table));
    return true;
}

JobReply *forward_analyze(Store *store, Survey *survey, const AnalyzeRequest *request,
                          GError **error)
{
    const char *text = request->text;
    g_autofree char *sql = remote_respell(text, error);
    if (!sql)
        return NULL;
    g_autoptr(GArray) names = remote_find_tables(text);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) tables = g_ptr_array_new_with_free_func((GDestroyNotify)table_free);
    for (guint i = 0; i < names->len; i++) {
        const RemoteName *name = &g_array_index(names, RemoteName, i);
        const char *database = database_of(name, request);
        if (name->catalog &&
            (!g_str_equal(request->remote_catalog, name->catalog) || database_is_system(database)))
            continue;
        /* Trino shows the metadata of t as t$files, t$snapshots and the like. */
        g_autofree char *table = g_strndup(name->name, strcspn(name->name, "$"));
        if (g_hash_table_add(seen, g_strjoin(".", database, table, NULL)) &&
            !add_table(survey, database, table, tables, error)) {
            error_locate(error, text, name->offset);
            return NULL;
        }
    }
    JobReply *reply = job_reply_new(REPLY_ANALYSIS);
    const GPtrArray *none = job_reply_own_list(reply, g_ptr_array_new());
    GPtrArray *scans = job_reply_own_list(reply, g_ptr_array_new_with_free_func(g_free));
    for (guint i = 0; i < tables->len; i++) {
        ScanSpec scan = {.table = tables->pdata[i], .source = SCAN_FILES, .filters = none};
        g_ptr_array_add(scans, g_memdup2(&scan, sizeof scan));
    }
    job_reply_own_list(reply, g_steal_pointer(&tables));
    reply->analysis = (Analysis){
        .venue = VENUE_CLUSTER,
        .sql = job_reply_own(reply, g_steal_pointer(&sql), g_free),
        .marker = "",
        .columns = none,
        .scans = scans,
        .views = none,
        .barriers = none,
        .writes = none,
        .database = request->database,
    };
    if (request->viewer->guarded) {
        survey_begin_reading(survey);
        reply->analysis.readable =
            job_reply_own_json(reply, remote_readable_tables(store, request->viewer));
        survey_end_reading(survey);
    }
    return reply;
}
