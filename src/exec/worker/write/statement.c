#include "exec/worker/write/statement.h"

#include "exec/worker/runtime/uplink.h"
#include "exec/worker/write/existing.h"
#include "exec/worker/write/write.h"
#include "sql/query/translate.h"
#include "storage/folder.h"

static void start_afresh(const GPtrArray *orders)
{
    for (guint i = 0; i < orders->len; i++) {
        g_autoptr(GPtrArray) entries = folder_list(((WriteOrder *)orders->pdata[i])->staging, NULL);
        for (guint j = 0; entries && j < entries->len; j++)
            file_remove(((FolderEntry *)entries->pdata[j])->path, NULL);
    }
    static const Metric metrics[] = {METRIC_BYTES_WRITTEN, METRIC_CREATED_FILES,
                                     METRIC_CREATED_PARTITIONS};
    for (size_t i = 0; i < G_N_ELEMENTS(metrics); i++)
        uplink_count(metrics[i], -uplink_metric(metrics[i]));
}

static char *cut_query(const Analysis *analysis, int64_t start, int64_t length,
                       const GPtrArray *relations)
{
    g_autofree char *query = g_strndup(analysis->sql + start, (size_t)length);
    return translation_with_scans(query, analysis->marker, relations);
}

static bool make_shared_rows(Duck *duck, const Analysis *analysis, const GPtrArray *relations,
                             GError **error)
{
    const WriteSpec *first = analysis->writes->pdata[0];
    g_autofree char *query = cut_query(analysis, 0, first->sql_start, relations);
    g_autofree char *create = g_strconcat("CREATE TEMP TABLE " SHARED_ROWS " AS ", query, NULL);
    return duck_execute(duck, create, NULL, error);
}

static TableChange *add_change(GPtrArray *changes, JobReply *reply)
{
    TableChange *change = g_new(TableChange, 1);
    *change = (TableChange){.files = {.operation = "append",
                                      .added = job_reply_own_list(reply, iceberg_files_new()),
                                      .removed = job_reply_own_json(reply, json_array())}};
    g_ptr_array_add(changes, change);
    return change;
}

static void clear_part(void *part)
{
    g_free(((WritePart *)part)->sql);
}

/* The WriteParts that the write at `lead` is the first of. */
static GArray *list_parts(const Analysis *analysis, guint lead, const GPtrArray *relations)
{
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(WritePart));
    g_array_set_clear_func(parts, clear_part);
    for (guint i = lead; i < analysis->writes->len; i++) {
        const WriteSpec *spec = analysis->writes->pdata[i];
        if (write_specs_lead(analysis->writes, i) != lead)
            continue;
        WritePart part = {spec, cut_query(analysis, spec->sql_start, spec->sql_length, relations)};
        g_array_append_val(parts, part);
    }
    return parts;
}

static bool drop_needless(const Runner *runner, GArray *parts, GError **error)
{
    for (guint i = parts->len; i-- > 0;) {
        const WriteSpec *spec = g_array_index(parts, WritePart, i).spec;
        bool exists = false;
        if (spec->unless_exists && !existing_partition(runner, spec, &exists, error))
            return false;
        if (exists)
            g_array_remove_index(parts, i);
    }
    return true;
}

bool statement_write(Runner *runner, const ExecuteRequest *request, const GPtrArray *relations,
                     json_t *loaded, JobReply *reply, GError **error)
{
    const Analysis *analysis = request->analysis;
    GPtrArray *changes = job_reply_own_list(reply, g_ptr_array_new_with_free_func(g_free));
    reply->changes = changes;
    start_afresh(request->orders);
    bool shares_rows = ((WriteSpec *)analysis->writes->pdata[0])->sql_start > 0;
    bool is_written = !shares_rows || make_shared_rows(runner->duck, analysis, relations, error);
    for (guint i = 0; is_written && i < analysis->writes->len; i++) {
        g_autoptr(GArray) parts = list_parts(analysis, i, relations);
        WriteJob job = {parts, request->orders->pdata[i], request->limits.memory, reply,
                        add_change(changes, reply)};
        job.change->loaded = job_reply_own_json(reply, json_incref(loaded));
        is_written =
            drop_needless(runner, parts, error) && (!parts->len || write_run(runner, &job, error));
    }
    if (shares_rows)
        duck_run(runner->duck, "DROP TABLE IF EXISTS " SHARED_ROWS, NULL);
    return is_written;
}
