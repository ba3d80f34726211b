#include "table/iceberg/metadata.h"

#include "base/error.h"
#include "base/pace.h"
#include "storage/path.h"
#include "table/iceberg/declared.h"
#include "table/iceberg/document.h"

#define DEFAULT_LOG_LENGTH 100

/* Takes `value`, and stores it unless the document has that member. */
static void set_default(json_t *document, const char *key, json_t *value)
{
    const json_t *member = json_object_get(document, key);
    if (member && !json_is_null(member))
        json_decref(value);
    else
        json_object_set_new(document, key, value);
}

static void fill_in_version_1(json_t *document)
{
    json_t *schema = json_object_get(document, "schema");
    set_default(schema, "schema-id", json_integer(0));
    set_default(document, "schemas", json_pack("[O*]", schema));
    set_default(document, "current-schema-id", json_incref(json_object_get(schema, "schema-id")));
    set_default(document, "partition-specs",
                json_pack("[{si sO*}]", "spec-id", 0, "fields",
                          json_object_get(document, "partition-spec")));
    set_default(document, "default-spec-id", json_integer(0));
    g_autofree char *uuid = g_uuid_string_random();
    set_default(document, "table-uuid", json_string(uuid));
}

static void fill_in(json_t *document)
{
    if (json_integer_of(document, "format-version") == 1)
        fill_in_version_1(document);
    set_default(document, "sort-orders", json_pack("[{si s[]}]", "order-id", 0, "fields"));
    set_default(document, "default-sort-order-id", json_integer(0));
    set_default(document, "properties", json_object());
    set_default(document, "current-snapshot-id", json_integer(ICEBERG_NO_SNAPSHOT));
    set_default(document, "refs", json_object());
    set_default(document, "snapshots", json_array());
    set_default(document, "snapshot-log", json_array());
    set_default(document, "metadata-log", json_array());
}

static bool check_features(const json_t *document, GError **error)
{
    int64_t version = json_integer_of(document, "format-version");
    if (version == 0)
        return error_set(error, ERR_DATA, "It is not Iceberg metadata, having no format-version");
    if (version != 1 && version != 2)
        return error_set(error, ERR_UNSUPPORTED,
                         "Iceberg format version %" G_GINT64_FORMAT " is not supported", version);
    if (json_array_size(json_object_get(document, "encryption-keys")) ||
        json_object_get(json_object_get(document, "properties"), "encryption.key-id"))
        return error_set(error, ERR_UNSUPPORTED, "Encrypted Iceberg tables are not supported");
    return true;
}

static bool check_members(const json_t *document, GError **error)
{
    static const struct {
        const char *key;
        json_type type;
    } members[] = {
        {"location", JSON_STRING},       {"last-column-id", JSON_INTEGER},
        {"schemas", JSON_ARRAY},         {"current-schema-id", JSON_INTEGER},
        {"partition-specs", JSON_ARRAY}, {"default-spec-id", JSON_INTEGER},
        {"properties", JSON_OBJECT},     {"current-snapshot-id", JSON_INTEGER},
        {"refs", JSON_OBJECT},           {"snapshots", JSON_ARRAY},
        {"snapshot-log", JSON_ARRAY},    {"metadata-log", JSON_ARRAY},
        {"sort-orders", JSON_ARRAY},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
        const json_t *member = json_object_get(document, members[i].key);
        if (!member || json_typeof(member) != members[i].type)
            return error_set(error, ERR_DATA, "The metadata has no valid %s", members[i].key);
    }
    return true;
}

static bool view_schemas(IcebergMetadata *metadata, GError **error)
{
    const json_t *list = json_object_get(metadata->document, "schemas");
    for (size_t i = 0; i < json_array_size(list); i++) {
        IcebergSchema *schema = iceberg_schema_from_json(json_array_get(list, i), error);
        if (!schema)
            return false;
        g_ptr_array_add(metadata->schemas, schema);
    }
    int id = (int)json_integer_of(metadata->document, "current-schema-id");
    metadata->schema = iceberg_metadata_schema(metadata, id);
    return metadata->schema || error_set(error, ERR_DATA, "The current schema %d is missing", id);
}

static bool view_specs(IcebergMetadata *metadata, GError **error)
{
    json_t *list = json_object_get(metadata->document, "partition-specs");
    json_int_t last_id = MAX(json_integer_of(metadata->document, "last-partition-id"),
                             ICEBERG_FIRST_PARTITION_ID - 1);
    for (size_t i = 0; i < json_array_size(list); i++) {
        IcebergSpec *spec =
            iceberg_spec_from_json(json_array_get(list, i), metadata->schemas, error);
        if (!spec)
            return false;
        g_ptr_array_add(metadata->specs, spec);
        json_array_set_new(list, i, iceberg_spec_to_json(spec));
        for (guint j = 0; j < spec->count; j++)
            last_id = MAX(last_id, spec->fields[j].id);
    }
    json_object_set_new(metadata->document, "last-partition-id", json_integer(last_id));
    int id = (int)json_integer_of(metadata->document, "default-spec-id");
    metadata->spec = iceberg_metadata_spec(metadata, id);
    return metadata->spec || error_set(error, ERR_DATA, "The partition spec %d is missing", id);
}

static int64_t integer_or(const json_t *object, const char *key, int64_t otherwise)
{
    const json_t *member = json_object_get(object, key);
    return json_is_integer(member) ? json_integer_value(member) : otherwise;
}

static bool view_snapshots(IcebergMetadata *metadata, GError **error)
{
    const json_t *list = json_object_get(metadata->document, "snapshots");
    for (size_t i = 0; i < json_array_size(list); i++) {
        pace_point();
        const json_t *object = json_array_get(list, i);
        IcebergSnapshot snapshot = {
            .id = integer_or(object, "snapshot-id", ICEBERG_NO_SNAPSHOT),
            .parent_id = integer_or(object, "parent-snapshot-id", ICEBERG_NO_SNAPSHOT),
            .sequence_number = json_integer_of(object, "sequence-number"),
            .timestamp_ms = json_integer_of(object, "timestamp-ms"),
            .schema_id = (int)integer_or(object, "schema-id", -1),
            .manifest_list = json_text_of(object, "manifest-list"),
            .manifests = json_object_get(object, "manifests"),
            .summary = json_object_get(object, "summary")};
        if (snapshot.id == ICEBERG_NO_SNAPSHOT ||
            (!snapshot.manifest_list && !json_is_array(snapshot.manifests)))
            return error_set(error, ERR_DATA, "A snapshot lacks its id or its manifests");
        metadata->last_sequence_number =
            MAX(metadata->last_sequence_number, snapshot.sequence_number);
        g_ptr_array_add(metadata->snapshots, g_memdup2(&snapshot, sizeof snapshot));
    }
    int64_t id = json_integer_of(metadata->document, "current-snapshot-id");
    metadata->current = iceberg_metadata_snapshot(metadata, id);
    if (metadata->current)
        set_default(json_object_get(metadata->document, "refs"), ICEBERG_MAIN_BRANCH,
                    json_pack("{sI ss}", "snapshot-id", (json_int_t)id, "type", "branch"));
    return metadata->current || id == ICEBERG_NO_SNAPSHOT ||
           error_set(error, ERR_DATA, "The current snapshot %" G_GINT64_FORMAT " is missing", id);
}

/* Version 1 repeats the current schema and spec, and only version 2 has sequence numbers. */
static void fit_to_version(IcebergMetadata *metadata)
{
    json_t *document = metadata->document;
    if (metadata->format_version == 1) {
        g_autoptr(json_t) spec = iceberg_spec_to_json(metadata->spec);
        json_object_set_new(document, "schema", iceberg_schema_to_json(metadata->schema));
        json_object_set(document, "partition-spec", json_object_get(spec, "fields"));
        return;
    }
    json_object_del(document, "schema");
    json_object_del(document, "partition-spec");
    json_object_set_new(document, "last-sequence-number",
                        json_integer(metadata->last_sequence_number));
}

bool iceberg_metadata_refresh(IcebergMetadata *metadata, GError **error)
{
    json_t *document = metadata->document;
    if (!check_features(document, error))
        return false;
    fill_in(document);
    if (!check_members(document, error))
        return false;
    metadata->format_version = (int)json_integer_of(document, "format-version");
    metadata->location = json_text_of(document, "location");
    metadata->properties = json_object_get(document, "properties");
    metadata->last_sequence_number = json_integer_of(document, "last-sequence-number");
    g_ptr_array_set_size(metadata->schemas, 0);
    g_ptr_array_set_size(metadata->specs, 0);
    g_ptr_array_set_size(metadata->snapshots, 0);
    if (!view_schemas(metadata, error) || !view_specs(metadata, error) ||
        !view_snapshots(metadata, error))
        return false;
    iceberg_view_declared(metadata);
    fit_to_version(metadata);
    return true;
}

/* Takes `document`. */
static IcebergMetadata *adopt(json_t *document, GError **error)
{
    g_autoptr(IcebergMetadata) metadata = g_new0(IcebergMetadata, 1);
    metadata->document = document;
    metadata->schemas = g_ptr_array_new_with_free_func((GDestroyNotify)iceberg_schema_free);
    metadata->specs = g_ptr_array_new_with_free_func((GDestroyNotify)iceberg_spec_free);
    metadata->snapshots = g_ptr_array_new_with_free_func(g_free);
    return iceberg_metadata_refresh(metadata, error) ? g_steal_pointer(&metadata) : NULL;
}

void iceberg_metadata_free(IcebergMetadata *metadata)
{
    if (!metadata)
        return;
    json_decref(metadata->document);
    g_free(metadata->path);
    g_ptr_array_unref(metadata->schemas);
    g_ptr_array_unref(metadata->specs);
    g_ptr_array_unref(metadata->snapshots);
    g_free(metadata);
}

IcebergMetadata *iceberg_metadata_from_json(const json_t *document, GError **error)
{
    return adopt(json_deep_copy(document), error);
}

IcebergMetadata *iceberg_metadata_new(const char *folder, const GPtrArray *columns,
                                      int format_version, GError **error)
{
    int last_id;
    g_autoptr(IcebergSchema) schema = iceberg_schema_from_columns(columns, &last_id, error);
    g_autoptr(GPtrArray) checked = schema ? iceberg_schema_to_columns(schema, error) : NULL;
    if (!checked)
        return NULL;
    g_autofree char *uuid = g_uuid_string_random();
    g_autofree char *location = path_to_location(folder, NULL);
    json_t *document =
        json_pack("{si ss ss si si si s[o] si s[{si s[]}]}", "format-version", format_version,
                  "table-uuid", uuid, "location", location, "last-updated-ms", 0, "last-column-id",
                  last_id, "current-schema-id", 0, "schemas", iceberg_schema_to_json(schema),
                  "default-spec-id", 0, "partition-specs", "spec-id", 0, "fields");
    if (document)
        return adopt(document, error);
    error_set(error, ERR_INVALID, "The path of a table's folder must be valid UTF-8");
    return NULL;
}

IcebergMetadata *iceberg_metadata_load(const char *location, const Storage *storage, GError **error)
{
    g_autofree char *path = storage_resolve(storage, location, error);
    json_t *document = path ? iceberg_document_read(path, storage, error) : NULL;
    if (!document)
        return NULL;
    IcebergMetadata *metadata = adopt(document, error);
    if (metadata)
        metadata->path = g_steal_pointer(&path);
    else
        g_prefix_error(error, "Cannot read %s: ", path);
    return metadata;
}

int64_t iceberg_metadata_count_property(const IcebergMetadata *metadata, const char *name,
                                        int64_t otherwise)
{
    const char *text = json_text_of(metadata->properties, name);
    int64_t count;
    return text && g_ascii_string_to_signed(text, 10, 1, INT64_MAX, &count, NULL) ? count
                                                                                  : otherwise;
}

static void log_previous_file(IcebergMetadata *metadata, GPtrArray *dropped)
{
    json_t *log = json_object_get(metadata->document, "metadata-log");
    g_autofree char *location = path_to_location(metadata->path, metadata->location);
    json_int_t updated = json_integer_of(metadata->document, "last-updated-ms");
    json_array_append_new(log,
                          json_pack("{sI ss}", "timestamp-ms", updated, "metadata-file", location));
    int64_t most =
        iceberg_metadata_count_property(metadata, ICEBERG_LOG_LENGTH, DEFAULT_LOG_LENGTH);
    while (json_array_size(log) > (size_t)most) {
        const char *oldest = json_text_of(json_array_get(log, 0), "metadata-file");
        if (dropped && oldest)
            g_ptr_array_add(dropped, g_strdup(oldest));
        json_array_remove(log, 0);
    }
}

int64_t iceberg_metadata_last_change(const IcebergMetadata *metadata)
{
    const json_t *log = json_object_get(metadata->document, "snapshot-log");
    return json_integer_of(json_array_get(log, json_array_size(log) - 1), "timestamp-ms");
}

bool iceberg_metadata_save(IcebergMetadata *metadata, const char *path, int64_t now_ms,
                           GPtrArray *dropped, GError **error)
{
    if (metadata->path)
        log_previous_file(metadata, dropped);
    /* Other engines refuse metadata whose times run backwards, as the clock may. */
    int64_t updated = MAX(now_ms, json_integer_of(metadata->document, "last-updated-ms"));
    updated = MAX(updated, iceberg_metadata_last_change(metadata));
    json_object_set_new(metadata->document, "last-updated-ms", json_integer(updated));
    if (!iceberg_document_write(path, metadata->document, error))
        return false;
    g_free(metadata->path);
    metadata->path = g_strdup(path);
    return true;
}

const IcebergSchema *iceberg_metadata_schema(const IcebergMetadata *metadata, int id)
{
    for (guint i = 0; i < metadata->schemas->len; i++)
        if (((const IcebergSchema *)metadata->schemas->pdata[i])->id == id)
            return metadata->schemas->pdata[i];
    return NULL;
}

const IcebergSpec *iceberg_metadata_spec(const IcebergMetadata *metadata, int id)
{
    for (guint i = 0; i < metadata->specs->len; i++)
        if (((const IcebergSpec *)metadata->specs->pdata[i])->id == id)
            return metadata->specs->pdata[i];
    return NULL;
}

const IcebergSnapshot *iceberg_metadata_snapshot(const IcebergMetadata *metadata, int64_t id)
{
    for (guint i = metadata->snapshots->len; i-- > 0;)
        if (((const IcebergSnapshot *)metadata->snapshots->pdata[i])->id == id)
            return metadata->snapshots->pdata[i];
    return NULL;
}

int64_t iceberg_metadata_current_id(const IcebergMetadata *metadata)
{
    return metadata->current ? metadata->current->id : ICEBERG_NO_SNAPSHOT;
}
