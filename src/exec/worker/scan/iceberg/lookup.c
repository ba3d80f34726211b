#include "exec/worker/scan/iceberg/lookup.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "exec/worker/scan/iceberg/iceberg.h"
#include "exec/worker/udf/zones.h"
#include "table/iceberg/snapshot.h"

static const char *warehouse;
static const Storage *data_folders;

void lookup_set_up(const char *warehouse_dir, const Storage *data_dirs)
{
    warehouse = warehouse_dir;
    data_folders = data_dirs;
}

IcebergMetadata *lookup_metadata(const Table *table, GError **error)
{
    g_autoptr(Storage) storage = iceberg_storage(table, warehouse, data_folders);
    return iceberg_metadata_load(table->metadata_location, storage, error);
}

static const IcebergSnapshot *find_by_time(const IcebergMetadata *metadata, const char *text,
                                           GError **error)
{
    int64_t instant = 0;
    if (zone_parse_instant(zones_session(), text, strlen(text), &instant))
        return iceberg_snapshot_at(metadata, instant / G_TIME_SPAN_MILLISECOND, error);
    error_set(error, ERR_INVALID,
              "SYSTEM_TIME AS OF takes a timestamp, such as '2022-01-04 10:00:00' or "
              "'2022-01-04 10:00:00+01:00'");
    return NULL;
}

/* Other engines give snapshots names, as branches and tags. */
static const json_t *find_reference(const IcebergMetadata *metadata, const char *name)
{
    return json_object_get(json_object_get(metadata->document, "refs"), name);
}

static const IcebergSnapshot *find_by_version(const IcebergMetadata *metadata, const char *version,
                                              GError **error)
{
    const json_t *ref = find_reference(metadata, version);
    int64_t id = json_integer_of(ref, "snapshot-id");
    if (g_ascii_string_to_signed(version, 10, INT64_MIN, INT64_MAX, &id, NULL) || ref)
        return iceberg_snapshot_by_id(metadata, id, error);
    error_set(error, ERR_NOT_FOUND, "The table has no snapshot, branch or tag '%s'", version);
    return NULL;
}

/* A column keeps its id under any name. */
static json_t *match_names(const IcebergSchema *present, const IcebergSchema *past)
{
    json_t *names = json_object();
    for (guint i = 0; i < past->fields->len; i++) {
        const IcebergField *then = past->fields->pdata[i];
        g_autofree char *now = iceberg_schema_path(present, then->id);
        g_autofree char *key = now ? text_fold(now) : NULL;
        g_autofree char *name = text_fold(then->name);
        if (key)
            json_object_set_new(names, key, json_string(name));
    }
    return names;
}

/* A grant is on a column as it is now: an earlier one of the same name may be another. */
static void follow_grants(Table *past, const IcebergSchema *then, const IcebergSchema *now)
{
    g_autoptr(json_t) granted = g_steal_pointer(&past->granted_columns);
    g_autoptr(json_t) names = match_names(now, then);
    past->granted_columns = json_object();
    for (void *at = json_object_iter(granted); at; at = json_object_iter_next(granted, at)) {
        const char *name = json_text_of(names, json_object_iter_key(at));
        if (name)
            json_object_set_new(past->granted_columns, name, json_true());
    }
}

Table *lookup_past(Duck *duck, const Table *table, AsOf as_of, int64_t *snapshot_id, GError **error)
{
    if (table->format != FORMAT_ICEBERG) {
        error_set(error, ERR_INVALID, "AS OF needs an Iceberg table, and %s.%s is not one",
                  table->database, table->name);
        return NULL;
    }
    g_autofree char *sql = g_strdup_printf("SELECT coalesce(%s, '')", as_of.sql);
    g_autofree char *value = duck_value(duck, sql, error);
    g_autoptr(IcebergMetadata) metadata = value ? lookup_metadata(table, error) : NULL;
    if (!metadata)
        return NULL;
    const IcebergSnapshot *snapshot = as_of.is_time ? find_by_time(metadata, value, error)
                                                    : find_by_version(metadata, value, error);
    bool on_branch =
        !as_of.is_time && json_text_is(find_reference(metadata, value), "type", "branch");
    const IcebergSchema *schema = iceberg_snapshot_schema(metadata, on_branch ? NULL : snapshot);
    GPtrArray *columns = snapshot ? iceberg_schema_to_columns(schema, error) : NULL;
    if (!columns)
        return NULL;
    Table *past = table_copy(table);
    g_ptr_array_unref(past->columns);
    past->columns = columns;
    past->on_branch = on_branch;
    past->former_names = table->policies ? match_names(metadata->schema, schema) : NULL;
    if (past->granted_columns)
        follow_grants(past, schema, metadata->schema);
    *snapshot_id = snapshot->id;
    return past;
}
