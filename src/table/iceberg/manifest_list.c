#include "table/iceberg/manifest.h"

#include "base/error.h"
#include "table/avro/avro_in.h"
#include "table/iceberg/avro_out.h"
#include "table/iceberg/files.h"
#include "table/iceberg/manifest_ids.h"

static const struct {
    IcebergStatus status;
    const char *files_name;
    int files_id;
    const char *rows_name;
    int rows_id;
} counts[] = {
    {ICEBERG_ADDED, "added_files_count", LIST_ADDED_FILES, "added_rows_count", LIST_ADDED_ROWS},
    {ICEBERG_EXISTING, "existing_files_count", LIST_EXISTING_FILES, "existing_rows_count",
     LIST_EXISTING_ROWS},
    {ICEBERG_DELETED, "deleted_files_count", LIST_DELETED_FILES, "deleted_rows_count",
     LIST_DELETED_ROWS},
};

static IcebergManifest *uncounted_manifest(const char *path)
{
    IcebergManifest *manifest = iceberg_manifest_new(path);
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        manifest->files[i] = manifest->rows[i] = ICEBERG_UNKNOWN;
    return manifest;
}

static bool is_counted(const IcebergManifest *manifest)
{
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        if (manifest->files[i] < 0 || manifest->rows[i] < 0)
            return false;
    return true;
}

static void read_summary(AvroCursor *cursor, const AvroShape *record, IcebergManifest *manifest)
{
    IcebergSummary summary = {.has_null = true, .has_nan = true};
    for (guint i = 0; i < record->count; i++) {
        const AvroShape *shape = record->members[i].shape;
        int id = record->members[i].id;
        if (id == SUMMARY_HAS_NULL)
            summary.has_null = avro_integer(cursor, shape, true);
        else if (id == SUMMARY_HAS_NAN)
            summary.has_nan = avro_integer(cursor, shape, true);
        else if (id == SUMMARY_LOWER)
            summary.lower = iceberg_bytes_keep(manifest->arena, avro_take_bytes(cursor, shape));
        else if (id == SUMMARY_UPPER)
            summary.upper = iceberg_bytes_keep(manifest->arena, avro_take_bytes(cursor, shape));
        else
            avro_pass_over(cursor, shape);
    }
    g_array_append_val(manifest->summaries, summary);
}

static void read_summaries(AvroCursor *cursor, const AvroShape *shape, IcebergManifest *manifest)
{
    const AvroShape *array = avro_expect(cursor, shape, SHAPE_ARRAY);
    for (int64_t left = 0; array && avro_next_item(cursor, &left);) {
        const uint8_t *start = cursor->at;
        const AvroShape *record = avro_expect(cursor, array->members[0].shape, SHAPE_RECORD);
        if (record)
            read_summary(cursor, record, manifest);
        if (!record || cursor->at == start)
            avro_break(cursor);
    }
}

/* Where the field with this id goes, if it is one of the manifest's long numbers. */
static int64_t *number_for(IcebergManifest *manifest, int id)
{
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        if (id == counts[i].files_id)
            return &manifest->files[counts[i].status];
        if (id == counts[i].rows_id)
            return &manifest->rows[counts[i].status];
    }
    return id == LIST_BYTES                 ? &manifest->bytes
           : id == LIST_SNAPSHOT_ID         ? &manifest->snapshot_id
           : id == LIST_SEQUENCE_NUMBER     ? &manifest->sequence_number
           : id == LIST_MIN_SEQUENCE_NUMBER ? &manifest->min_sequence_number
                                            : NULL;
}

static bool read_manifest(AvroCursor *cursor, const AvroShape *record, void *manifests,
                          GError **error)
{
    IcebergManifest *manifest = uncounted_manifest(NULL);
    g_ptr_array_add(manifests, manifest);
    int64_t content = ICEBERG_DATA;
    bool is_encrypted = false;
    for (guint i = 0; i < record->count; i++) {
        const AvroShape *shape = record->members[i].shape;
        int id = record->members[i].id;
        int64_t *number = number_for(manifest, id);
        if (number)
            *number = avro_integer(cursor, shape, *number);
        else if (id == LIST_PATH && !manifest->path)
            manifest->path = avro_text(cursor, shape);
        else if (id == LIST_SPEC_ID)
            manifest->spec_id = (int)avro_integer(cursor, shape, 0);
        else if (id == LIST_CONTENT)
            content = avro_integer(cursor, shape, ICEBERG_DATA);
        else if (id == LIST_SUMMARIES)
            read_summaries(cursor, shape, manifest);
        else if (id == LIST_ENCRYPTION_KEY)
            is_encrypted = avro_take_bytes(cursor, shape).length > 0;
        else
            avro_pass_over(cursor, shape);
    }
    if (!manifest->path || (content != ICEBERG_DATA && content != ICEBERG_POSITION_DELETES))
        return error_set(error, ERR_DATA, "It is not a valid manifest list");
    manifest->content = (IcebergContent)content;
    return !is_encrypted ||
           error_set(error, ERR_UNSUPPORTED, "Encrypted manifests are not supported");
}

/* An early snapshot names its manifests itself, and the rest is in their headers. */
static bool add_unlisted(GPtrArray *manifests, const IcebergSnapshot *snapshot,
                         const Storage *storage, GError **error)
{
    for (size_t i = 0; i < json_array_size(snapshot->manifests); i++) {
        const char *path = json_string_value(json_array_get(snapshot->manifests, i));
        if (!path)
            return error_set(error, ERR_DATA, "A snapshot's manifests are not valid");
        g_autoptr(AvroIn) in = iceberg_file_open_avro(path, storage, error);
        if (!in)
            return false;
        IcebergManifest *manifest = uncounted_manifest(path);
        const char *spec_id = avro_in_property(in, "partition-spec-id");
        manifest->spec_id = spec_id ? (int)g_ascii_strtoll(spec_id, NULL, 10) : 0;
        manifest->bytes = (int64_t)avro_in_size(in);
        manifest->snapshot_id = snapshot->id;
        g_ptr_array_add(manifests, manifest);
    }
    return true;
}

static bool add_listed(GPtrArray *manifests, const char *list, const Storage *storage,
                       GError **error)
{
    g_autoptr(AvroIn) in = iceberg_file_open_avro(list, storage, error);
    return in && avro_in_each(in, read_manifest, manifests, error);
}

static bool complete(const IcebergMetadata *metadata, IcebergManifest *manifest,
                     const Storage *storage, GError **error)
{
    const IcebergSpec *spec = iceberg_metadata_spec(metadata, manifest->spec_id);
    if (!spec)
        return error_set(error, ERR_DATA, "The partition spec %d of %s is missing",
                         manifest->spec_id, manifest->path);
    if (manifest->summaries->len != spec->count)
        g_array_set_size(manifest->summaries, 0);
    return is_counted(manifest) || iceberg_manifest_count(metadata, manifest, storage, error);
}

/* Nothing records a list's length, so one that is cut between two blocks looks whole. */
static bool check_total(const IcebergSnapshot *snapshot, const GPtrArray *manifests,
                        IcebergContent content, const char *name, GError **error)
{
    const char *total = json_text_of(snapshot->summary, name);
    int64_t missing = total ? g_ascii_strtoll(total, NULL, 10) : 0;
    for (guint i = 0; missing > 0 && i < manifests->len; i++) {
        const IcebergManifest *manifest = manifests->pdata[i];
        if (manifest->content == content)
            missing = MAX(missing - manifest->files[ICEBERG_ADDED], 0) -
                      manifest->files[ICEBERG_EXISTING];
    }
    return missing <= 0 ||
           error_set(error, ERR_DATA,
                     "The manifest list of snapshot %" G_GINT64_FORMAT
                     " is cut short: it lacks %" G_GINT64_FORMAT " of the summary's %s",
                     snapshot->id, missing, name);
}

GPtrArray *iceberg_manifest_list_read(const IcebergMetadata *metadata,
                                      const IcebergSnapshot *snapshot, const Storage *storage,
                                      GError **error)
{
    g_autoptr(GPtrArray) manifests = iceberg_manifests_new();
    if (!snapshot)
        return g_steal_pointer(&manifests);
    bool is_read = snapshot->manifest_list
                       ? add_listed(manifests, snapshot->manifest_list, storage, error)
                       : add_unlisted(manifests, snapshot, storage, error);
    if (!is_read)
        return NULL;
    for (guint i = 0; i < manifests->len; i++)
        if (!complete(metadata, manifests->pdata[i], storage, error))
            return NULL;
    if (!check_total(snapshot, manifests, ICEBERG_DATA, "total-data-files", error) ||
        !check_total(snapshot, manifests, ICEBERG_POSITION_DELETES, "total-delete-files", error))
        return NULL;
    return g_steal_pointer(&manifests);
}

static json_t *summaries_type(void)
{
    json_t *fields = json_array();
    avro_out_declare(fields, "contains_null", SUMMARY_HAS_NULL, "boolean");
    avro_out_declare_optional(fields, "contains_nan", SUMMARY_HAS_NAN, "boolean");
    avro_out_declare_optional(fields, "lower_bound", SUMMARY_LOWER, "bytes");
    avro_out_declare_optional(fields, "upper_bound", SUMMARY_UPPER, "bytes");
    return json_pack("{ss so si}", "type", "array", "items", avro_out_record_type("r508", fields),
                     "element-id", SUMMARY_ELEMENT);
}

static json_t *manifest_type(int version)
{
    json_t *fields = json_array();
    avro_out_declare(fields, "manifest_path", LIST_PATH, "string");
    avro_out_declare(fields, "manifest_length", LIST_BYTES, "long");
    avro_out_declare(fields, "partition_spec_id", LIST_SPEC_ID, "int");
    if (version > 1) {
        avro_out_declare(fields, "content", LIST_CONTENT, "int");
        avro_out_declare(fields, "sequence_number", LIST_SEQUENCE_NUMBER, "long");
        avro_out_declare(fields, "min_sequence_number", LIST_MIN_SEQUENCE_NUMBER, "long");
    }
    avro_out_declare(fields, "added_snapshot_id", LIST_SNAPSHOT_ID, "long");
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        avro_out_declare(fields, counts[i].files_name, counts[i].files_id, "int");
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        avro_out_declare(fields, counts[i].rows_name, counts[i].rows_id, "long");
    json_array_append_new(fields,
                          avro_out_optional("partitions", LIST_SUMMARIES, summaries_type()));
    return avro_out_record_type("manifest_file", fields);
}

static void put_summaries(AvroRecord *record, const GArray *summaries)
{
    AvroRecord array = avro_out_enter(record);
    for (guint i = 0; i < summaries->len; i++) {
        const IcebergSummary *summary = &g_array_index(summaries, IcebergSummary, i);
        AvroRecord item = avro_out_add_item(&array);
        avro_out_integer(&item, summary->has_null);
        avro_out_integer(&item, summary->has_nan);
        avro_out_bytes(&item, summary->lower);
        avro_out_bytes(&item, summary->upper);
    }
}

static void put_manifest(AvroOut *out, const IcebergMetadata *metadata,
                         const IcebergManifest *manifest)
{
    AvroRecord record = avro_out_begin(out);
    avro_out_text(&record, manifest->path);
    avro_out_integer(&record, manifest->bytes);
    avro_out_integer(&record, manifest->spec_id);
    if (metadata->format_version > 1) {
        avro_out_integer(&record, manifest->content);
        avro_out_integer(&record, manifest->sequence_number);
        avro_out_integer(&record, manifest->min_sequence_number);
    }
    avro_out_integer(&record, manifest->snapshot_id);
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        avro_out_integer(&record, manifest->files[counts[i].status]);
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        avro_out_integer(&record, manifest->rows[counts[i].status]);
    const IcebergSpec *spec = iceberg_metadata_spec(metadata, manifest->spec_id);
    if (spec && spec->count == manifest->summaries->len)
        put_summaries(&record, manifest->summaries);
    else
        avro_out_null(&record);
    avro_out_end(out);
}

static json_t *header_of(int version, const IcebergSnapshot *draft)
{
    json_t *parent = draft->parent_id == ICEBERG_NO_SNAPSHOT
                         ? json_string("null")
                         : json_sprintf("%" G_GINT64_FORMAT, draft->parent_id);
    return json_pack("{so so so so}", "snapshot-id", json_sprintf("%" G_GINT64_FORMAT, draft->id),
                     "parent-snapshot-id", parent, "sequence-number",
                     json_sprintf("%" G_GINT64_FORMAT, draft->sequence_number), "format-version",
                     json_sprintf("%d", version));
}

bool iceberg_manifest_list_write(const IcebergMetadata *metadata, const IcebergSnapshot *draft,
                                 const GPtrArray *manifests, const char *path, GError **error)
{
    g_autoptr(json_t) schema = manifest_type(metadata->format_version);
    g_autoptr(json_t) header = header_of(metadata->format_version, draft);
    g_autoptr(AvroOut) out = avro_out_new(schema, header, error);
    if (!out)
        return false;
    for (guint i = 0; i < manifests->len; i++)
        put_manifest(out, metadata, manifests->pdata[i]);
    return avro_out_save(out, path, NULL, error);
}
