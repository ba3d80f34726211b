/* DESCRIBE HISTORY, in Impala's layout: a row for each time that a snapshot became current. */
#include "base/calendar.h"
#include "server/statement/tables/contents.h"
#include "server/statement/tables/findings.h"
#include "server/statement/tables/moment.h"
#include "server/statement/tables/statements.h"
#include "server/statement/tables/subject.h"
#include "table/iceberg/snapshot.h"

static bool find(Task *task, Store *store, GError **error)
{
    return subject_find_any(task, store, error) && subject_check_iceberg(task->table, error);
}

static bool is_in_period(const Task *task, int64_t time_ms)
{
    const Statement *statement = task->statement;
    const int64_t *moments_ms = findings_of(task)->moments_ms;
    return (!statement->moments[0] || time_ms >= moments_ms[0]) &&
           (!statement->moments[1] || time_ms <= moments_ms[1]);
}

/* Maps each id to its snapshot. */
static GHashTable *index_snapshots(const IcebergMetadata *metadata)
{
    GHashTable *index = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < metadata->snapshots->len; i++) {
        IcebergSnapshot *snapshot = metadata->snapshots->pdata[i];
        g_hash_table_insert(index, &snapshot->id, snapshot);
    }
    return index;
}

static bool show(Task *task, GError **error G_GNUC_UNUSED)
{
    Findings *findings = findings_of(task);
    g_autoptr(GArray) log = iceberg_snapshot_log(findings->metadata);
    g_autoptr(GHashTable) snapshots = index_snapshots(findings->metadata);
    g_autoptr(GHashTable) ancestors = g_hash_table_new(NULL, NULL);
    const IcebergSnapshot *ancestor = findings->metadata->current;
    while (ancestor && g_hash_table_add(ancestors, (void *)ancestor))
        ancestor = g_hash_table_lookup(snapshots, &ancestor->parent_id);

    task_set_columns(task, "creation_time timestamp,snapshot_id bigint,parent_id bigint,"
                           "is_current_ancestor boolean");
    for (guint i = 0; i < log->len; i++) {
        IcebergMoment moment = g_array_index(log, IcebergMoment, i);
        const IcebergSnapshot *snapshot = g_hash_table_lookup(snapshots, &moment.snapshot_id);
        if (!snapshot || !is_in_period(task, moment.timestamp_ms))
            continue;
        g_autoptr(GString) time = g_string_new(NULL);
        int64_t instant = (int64_t)((uint64_t)moment.timestamp_ms * G_TIME_SPAN_MILLISECOND);
        calendar_append_timestamp(time, zone_to_local(task->zone, instant));
        int is_ancestor = g_hash_table_contains(ancestors, snapshot);
        if (snapshot->parent_id == ICEBERG_NO_SNAPSHOT)
            task_add_row(task, "tl-i", time->str, snapshot->id, is_ancestor);
        else
            task_add_row(task, "tlli", time->str, snapshot->id, snapshot->parent_id, is_ancestor);
    }
    return true;
}

const Stage snapshots_history[] = {
    {.reads_catalog = find},    {.on_thread = contents_load}, {.for_engine = moment_ask},
    {.on_thread = moment_take}, {.on_thread = show},          {0},
};
