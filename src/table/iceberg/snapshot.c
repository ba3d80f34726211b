#include "table/iceberg/snapshot.h"

#include "base/calendar.h"
#include "base/error.h"

/* The current snapshot and then its ancestors, as far as they are kept. */
static GPtrArray *lineage_of(const IcebergMetadata *metadata)
{
    GPtrArray *lineage = g_ptr_array_new();
    /* The count ends a circle of parents in damaged metadata. */
    for (const IcebergSnapshot *snapshot = metadata->current;
         snapshot && lineage->len < metadata->snapshots->len;
         snapshot = iceberg_metadata_snapshot(metadata, snapshot->parent_id))
        g_ptr_array_add(lineage, (IcebergSnapshot *)snapshot);
    return lineage;
}

GArray *iceberg_snapshot_log(const IcebergMetadata *metadata)
{
    GArray *moments = g_array_new(FALSE, FALSE, sizeof(IcebergMoment));
    const json_t *log = json_object_get(metadata->document, "snapshot-log");
    for (size_t i = 0; i < json_array_size(log); i++) {
        const json_t *entry = json_array_get(log, i);
        IcebergMoment moment = {json_integer_of(entry, "timestamp-ms"),
                                json_integer_of(entry, "snapshot-id")};
        g_array_append_val(moments, moment);
    }
    /* The log is optional. */
    if (moments->len == 0 && metadata->current) {
        IcebergMoment moment = {metadata->current->timestamp_ms, metadata->current->id};
        g_array_append_val(moments, moment);
    }
    return moments;
}

const IcebergSnapshot *iceberg_snapshot_by_id(const IcebergMetadata *metadata, int64_t id,
                                              GError **error)
{
    const IcebergSnapshot *snapshot = iceberg_metadata_snapshot(metadata, id);
    if (!snapshot) {
        error_set(error, ERR_NOT_FOUND, "The table has no snapshot %" G_GINT64_FORMAT, id);
        error_hint(error, "DESCRIBE HISTORY lists those that have not expired.");
    }
    return snapshot;
}

static bool refuse_time(int64_t time_ms, GError **error)
{
    g_autoptr(GString) time = g_string_new(NULL);
    calendar_append_timestamp(time, CLAMP(time_ms, INT64_MIN / 2000, INT64_MAX / 2000) * 1000);
    error_set(error, ERR_NOT_FOUND, "The table has no snapshot as old as %s UTC", time->str);
    return error_hint(error, "DESCRIBE HISTORY lists those that have not expired.");
}

const IcebergSnapshot *iceberg_snapshot_at(const IcebergMetadata *metadata, int64_t time_ms,
                                           GError **error)
{
    g_autoptr(GArray) log = iceberg_snapshot_log(metadata);
    for (guint i = log->len; i-- > 0;) {
        IcebergMoment moment = g_array_index(log, IcebergMoment, i);
        if (moment.timestamp_ms <= time_ms)
            return iceberg_snapshot_by_id(metadata, moment.snapshot_id, error);
    }
    refuse_time(time_ms, error);
    return NULL;
}

const IcebergSchema *iceberg_snapshot_schema(const IcebergMetadata *metadata,
                                             const IcebergSnapshot *snapshot)
{
    const IcebergSchema *schema =
        snapshot ? iceberg_metadata_schema(metadata, snapshot->schema_id) : NULL;
    return schema ? schema : metadata->schema;
}

bool iceberg_snapshot_is_ancestor(const IcebergMetadata *metadata, int64_t id)
{
    g_autoptr(GPtrArray) lineage = lineage_of(metadata);
    return g_ptr_array_find(lineage, iceberg_metadata_snapshot(metadata, id), NULL);
}

/* No two entries of the log share a time, so each can be reached by its own. */
static int64_t next_time(const IcebergMetadata *metadata, int64_t now_ms)
{
    int64_t last = iceberg_metadata_last_change(metadata);
    return now_ms > last ? now_ms : last + (last < INT64_MAX);
}

IcebergSnapshot iceberg_snapshot_draft(const IcebergMetadata *metadata, int64_t now_ms)
{
    int64_t id;
    do
        id = (int64_t)(g_random_int() >> 1) << 32 | g_random_int();
    while (id == 0 || iceberg_metadata_snapshot(metadata, id));
    return (IcebergSnapshot){
        .id = id,
        .parent_id = iceberg_metadata_current_id(metadata),
        .sequence_number = metadata->format_version == 1 ? 0 : metadata->last_sequence_number + 1,
        .timestamp_ms = next_time(metadata, now_ms),
        .schema_id = metadata->schema->id};
}

static bool make_current(IcebergMetadata *metadata, json_int_t id, json_int_t time_ms,
                         GError **error)
{
    json_t *document = metadata->document;
    json_t *references = json_object_get(document, "refs");
    json_t *branch = json_pack("{sI ss}", "snapshot-id", id, "type", "branch");
    json_object_update_missing(branch, json_object_get(references, ICEBERG_MAIN_BRANCH));
    json_object_set_new(references, ICEBERG_MAIN_BRANCH, branch);
    json_object_set_new(document, "current-snapshot-id", json_integer(id));
    json_array_append_new(json_object_get(document, "snapshot-log"),
                          json_pack("{sI sI}", "timestamp-ms", time_ms, "snapshot-id", id));
    return iceberg_metadata_refresh(metadata, error);
}

bool iceberg_snapshot_add(IcebergMetadata *metadata, const IcebergSnapshot *draft, GError **error)
{
    json_t *object =
        json_pack("{sI sI ss so si}", "snapshot-id", (json_int_t)draft->id, "timestamp-ms",
                  (json_int_t)draft->timestamp_ms, "manifest-list", draft->manifest_list, "summary",
                  json_deep_copy(draft->summary), "schema-id", draft->schema_id);
    if (!object)
        return error_set(error, ERR_INTERNAL, "A new snapshot lacks its manifests or its summary");
    if (draft->parent_id != ICEBERG_NO_SNAPSHOT)
        json_object_set_new(object, "parent-snapshot-id", json_integer(draft->parent_id));
    if (metadata->format_version > 1)
        json_object_set_new(object, "sequence-number", json_integer(draft->sequence_number));
    json_array_append_new(json_object_get(metadata->document, "snapshots"), object);
    return make_current(metadata, draft->id, draft->timestamp_ms, error);
}

bool iceberg_snapshot_set_current(IcebergMetadata *metadata, int64_t id, int64_t now_ms,
                                  GError **error)
{
    const IcebergSnapshot *snapshot = iceberg_snapshot_by_id(metadata, id, error);
    return snapshot && (snapshot == metadata->current ||
                        make_current(metadata, id, next_time(metadata, now_ms), error));
}

bool iceberg_snapshot_rollback(IcebergMetadata *metadata, int64_t id, int64_t now_ms,
                               GError **error)
{
    if (iceberg_metadata_snapshot(metadata, id) && !iceberg_snapshot_is_ancestor(metadata, id)) {
        error_set(error, ERR_INVALID,
                  "Snapshot %" G_GINT64_FORMAT " is not an ancestor of the current one", id);
        return error_hint(error, "set_current_snapshot takes any snapshot.");
    }
    return iceberg_snapshot_set_current(metadata, id, now_ms, error);
}

bool iceberg_snapshot_rollback_to_time(IcebergMetadata *metadata, int64_t time_ms, int64_t now_ms,
                                       GError **error)
{
    g_autoptr(GPtrArray) lineage = lineage_of(metadata);
    for (guint i = 0; i < lineage->len; i++) {
        const IcebergSnapshot *snapshot = lineage->pdata[i];
        if (snapshot->timestamp_ms <= time_ms)
            return iceberg_snapshot_set_current(metadata, snapshot->id, now_ms, error);
    }
    return refuse_time(time_ms, error);
}
