#include "table/iceberg/retention.h"

/* Sets of snapshots, by their ids. */
typedef struct {
    const IcebergMetadata *metadata;
    int64_t time_ms;
    int64_t now_ms;
    GHashTable *judged; /* by the rules of a branch that descends from them */
    GHashTable *kept;
} Retention;

static int64_t limit_of(const json_t *reference, const char *name, int64_t otherwise)
{
    int64_t limit = json_integer_of(reference, name);
    return limit > 0 ? limit : otherwise;
}

static void keep_ancestors(Retention *retention, const json_t *branch, const IcebergSnapshot *head)
{
    const IcebergMetadata *metadata = retention->metadata;
    int64_t least = limit_of(branch, "min-snapshots-to-keep",
                             iceberg_metadata_count_property(metadata, ICEBERG_SNAPSHOTS_KEPT, 1));
    int64_t age_ms = limit_of(branch, "max-snapshot-age-ms", 0);
    int64_t since_ms = age_ms ? retention->now_ms - age_ms : retention->time_ms;
    bool keeps = true;
    /* The count ends a circle of parents in damaged metadata. */
    for (guint count = 0; head && count < metadata->snapshots->len; count++) {
        keeps = keeps && (count < least || head->timestamp_ms >= since_ms);
        g_hash_table_add(retention->judged, (void *)&head->id);
        if (keeps)
            g_hash_table_add(retention->kept, (void *)&head->id);
        head = iceberg_metadata_snapshot(metadata, head->parent_id);
    }
}

/* False if the branch or tag is itself to go. */
static bool keep_referenced(Retention *retention, const char *name, const json_t *reference)
{
    const IcebergMetadata *metadata = retention->metadata;
    const IcebergSnapshot *head =
        iceberg_metadata_snapshot(metadata, json_integer_of(reference, "snapshot-id"));
    int64_t age_ms =
        limit_of(reference, "max-ref-age-ms",
                 iceberg_metadata_count_property(metadata, ICEBERG_REFERENCE_AGE, INT64_MAX));
    if (!head || (!g_str_equal(name, ICEBERG_MAIN_BRANCH) &&
                  head->timestamp_ms < retention->now_ms - age_ms))
        return false;
    g_hash_table_add(retention->kept, (void *)&head->id);
    if (json_text_is(reference, "type", "branch"))
        keep_ancestors(retention, reference, head);
    return true;
}

static bool is_among(GHashTable *ids, const json_t *entry)
{
    int64_t id = json_integer_of(entry, "snapshot-id");
    return g_hash_table_contains(ids, &id);
}

static void remove_entries(json_t *list, GHashTable *ids)
{
    for (size_t i = json_array_size(list); i-- > 0;)
        if (is_among(ids, json_array_get(list, i)))
            json_array_remove(list, i);
}

/* What comes before a gap goes too, or a time within the gap would find the wrong snapshot. */
static void cut_log(json_t *log, GHashTable *ids)
{
    bool is_before_gap = false;
    for (size_t i = json_array_size(log); i-- > 0;) {
        is_before_gap = is_before_gap || is_among(ids, json_array_get(log, i));
        if (is_before_gap)
            json_array_remove(log, i);
    }
}

bool iceberg_retention_apply(IcebergMetadata *metadata, int64_t time_ms, int64_t now_ms,
                             GError **error)
{
    g_autoptr(GHashTable) judged = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) kept = g_hash_table_new(g_int64_hash, g_int64_equal);
    Retention retention = {metadata, time_ms, now_ms, judged, kept};
    json_t *references = json_object_get(metadata->document, "refs");
    const char *name = NULL;
    json_t *reference = NULL;
    void *rest = NULL;
    json_object_foreach_safe(references, rest, name, reference)
    {
        if (!keep_referenced(&retention, name, reference))
            json_object_del(references, name);
    }

    g_autoptr(GHashTable) expired = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < metadata->snapshots->len; i++) {
        IcebergSnapshot *snapshot = metadata->snapshots->pdata[i];
        if (snapshot != metadata->current && !g_hash_table_contains(kept, &snapshot->id) &&
            (snapshot->timestamp_ms < time_ms || g_hash_table_contains(judged, &snapshot->id)))
            g_hash_table_add(expired, &snapshot->id);
    }
    remove_entries(json_object_get(metadata->document, "snapshots"), expired);
    remove_entries(json_object_get(metadata->document, "statistics"), expired);
    remove_entries(json_object_get(metadata->document, "partition-statistics"), expired);
    cut_log(json_object_get(metadata->document, "snapshot-log"), expired);
    return iceberg_metadata_refresh(metadata, error);
}
