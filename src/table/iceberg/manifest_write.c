#include "table/iceberg/manifest.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "storage/path.h"
#include "table/format.h"
#include "table/iceberg/avro_out.h"
#include "table/iceberg/manifest_ids.h"

/* Version 1 demands a block size, which no reader uses. */
#define UNUSED_BLOCK_BYTES (64 << 20)

/* A map's values have the id after that of its keys. */
static const struct {
    const char *name;
    int id;
    int key_id;
    bool is_bound;
    glong offset;
} stat_maps[] = {
    {"column_sizes", FILE_COLUMN_BYTES, 117, false, offsetof(IcebergStats, bytes)},
    {"value_counts", FILE_VALUE_COUNTS, 119, false, offsetof(IcebergStats, values)},
    {"null_value_counts", FILE_NULL_COUNTS, 121, false, offsetof(IcebergStats, nulls)},
    {"nan_value_counts", FILE_NAN_COUNTS, 138, false, offsetof(IcebergStats, nans)},
    {"lower_bounds", FILE_LOWER_BOUNDS, 126, true, offsetof(IcebergStats, lower)},
    {"upper_bounds", FILE_UPPER_BOUNDS, 129, true, offsetof(IcebergStats, upper)},
};

static json_t *value_type(const IcebergPartitionField *field)
{
    IcebergType type = field->type;
    g_autofree char *name = g_strdup_printf("fixed_%u", (unsigned)field->id);
    g_autofree char *plain = iceberg_type_format(type);
    switch (type.kind) {
    case ICEBERG_DECIMAL:
        return json_pack("{ss ss si ss si si}", "type", "fixed", "name", name, "size",
                         (int)iceberg_decimal_bytes(type.precision), "logicalType", "decimal",
                         "precision", type.precision, "scale", type.scale);
    case ICEBERG_DATE:
        return json_pack("{ss ss}", "type", "int", "logicalType", "date");
    case ICEBERG_TIME:
        return json_pack("{ss ss}", "type", "long", "logicalType", "time-micros");
    case ICEBERG_TIMESTAMP:
    case ICEBERG_TIMESTAMPTZ:
        return json_pack("{ss ss sb}", "type", "long", "logicalType", "timestamp-micros",
                         "adjust-to-utc", type.kind == ICEBERG_TIMESTAMPTZ);
    case ICEBERG_UUID:
        return json_pack("{ss ss si ss}", "type", "fixed", "name", name, "size", 16, "logicalType",
                         "uuid");
    case ICEBERG_FIXED:
        return json_pack("{ss ss si}", "type", "fixed", "name", name, "size", type.precision);
    default:
        return json_string(type.kind == ICEBERG_BINARY ? "bytes" : plain);
    }
}

/* Avro's names are ASCII words. Readers go by the field's id. */
static char *avro_name_of(const char *name)
{
    GString *word = g_string_new(g_ascii_isdigit(*name) || !*name ? "_" : "");
    for (const char *at = name; *at; at = g_utf8_next_char(at)) {
        if (g_ascii_isalnum(*at) || *at == '_')
            g_string_append_c(word, *at);
        else
            g_string_append_printf(word, "_x%X", g_utf8_get_char(at));
    }
    return g_string_free(word, FALSE);
}

static json_t *partition_type(const IcebergSpec *spec)
{
    json_t *fields = json_array();
    for (guint i = 0; i < spec->count; i++) {
        const IcebergPartitionField *field = &spec->fields[i];
        g_autofree char *name = avro_name_of(field->name);
        json_array_append_new(fields, avro_out_optional(name, field->id, value_type(field)));
    }
    return avro_out_record_type("r102", fields);
}

static json_t *stat_map_type(int key_id, bool is_bound)
{
    g_autofree char *name = g_strdup_printf("k%d_v%d", key_id, key_id + 1);
    json_t *pair =
        json_pack("[oo]", avro_out_required("key", key_id, json_string("int")),
                  avro_out_required("value", key_id + 1, json_string(is_bound ? "bytes" : "long")));
    return json_pack("{ss ss so}", "type", "array", "logicalType", "map", "items",
                     avro_out_record_type(name, pair));
}

static json_t *file_type(int version, const IcebergSpec *spec)
{
    json_t *fields = json_array();
    if (version > 1)
        avro_out_declare(fields, "content", FILE_CONTENT, "int");
    avro_out_declare(fields, "file_path", FILE_PATH, "string");
    avro_out_declare(fields, "file_format", FILE_FORMAT, "string");
    json_array_append_new(fields,
                          avro_out_required("partition", FILE_PARTITION, partition_type(spec)));
    avro_out_declare(fields, "record_count", FILE_ROWS, "long");
    avro_out_declare(fields, "file_size_in_bytes", FILE_BYTES, "long");
    if (version == 1)
        avro_out_declare(fields, "block_size_in_bytes", FILE_BLOCK_BYTES, "long");
    for (size_t i = 0; i < G_N_ELEMENTS(stat_maps); i++)
        json_array_append_new(
            fields, avro_out_optional(stat_maps[i].name, stat_maps[i].id,
                                      stat_map_type(stat_maps[i].key_id, stat_maps[i].is_bound)));
    return avro_out_record_type("r2", fields);
}

static json_t *entry_type(int version, const IcebergSpec *spec)
{
    json_t *fields = json_array();
    avro_out_declare(fields, "status", ENTRY_STATUS, "int");
    if (version == 1) {
        avro_out_declare(fields, "snapshot_id", ENTRY_SNAPSHOT_ID, "long");
    } else {
        avro_out_declare_optional(fields, "snapshot_id", ENTRY_SNAPSHOT_ID, "long");
        avro_out_declare_optional(fields, "sequence_number", ENTRY_SEQUENCE_NUMBER, "long");
        avro_out_declare_optional(fields, "file_sequence_number", ENTRY_FILE_SEQUENCE_NUMBER,
                                  "long");
    }
    json_array_append_new(fields,
                          avro_out_required("data_file", ENTRY_FILE, file_type(version, spec)));
    return avro_out_record_type("manifest_entry", fields);
}

static json_t *header_of(const IcebergMetadata *metadata, const IcebergSpec *spec,
                         IcebergContent content)
{
    g_autoptr(json_t) schema = iceberg_schema_to_json(metadata->schema);
    g_autoptr(json_t) fields = iceberg_spec_to_json(spec);
    g_autofree char *schema_text = json_dumps(schema, JSON_COMPACT);
    g_autofree char *spec_text = json_dumps(json_object_get(fields, "fields"), JSON_COMPACT);
    return json_pack("{ss so ss so so ss}", "schema", schema_text, "schema-id",
                     json_sprintf("%d", metadata->schema->id), "partition-spec", spec_text,
                     "partition-spec-id", json_sprintf("%d", spec->id), "format-version",
                     json_sprintf("%d", metadata->format_version), "content",
                     content == ICEBERG_DATA ? "data" : "deletes");
}

static void put_partition_value(AvroRecord *record, IcebergType type, Bytes bytes)
{
    IcebergValue value;
    if (!iceberg_value_decode(type, bytes, &value)) {
        avro_out_null(record);
    } else if (type.kind == ICEBERG_DECIMAL) {
        IcebergBuffer padded;
        size_t size = iceberg_decimal_bytes(type.precision);
        for (size_t i = 0; i < size; i++)
            padded.data[i] = (uint8_t)(value.integer >> 8 * (size - 1 - i));
        avro_out_bytes(record, (Bytes){padded.data, size});
    } else if (iceberg_type_has_bytes(type)) {
        avro_out_bytes(record, value.bytes);
    } else if (iceberg_type_is_real(type)) {
        avro_out_real(record, value.real);
    } else {
        avro_out_integer(record, (int64_t)value.integer);
    }
}

static void put_stats(AvroRecord *record, const GArray *all, bool is_bound, glong offset)
{
    AvroRecord array = avro_out_enter(record);
    for (guint i = 0; i < all->len; i++) {
        const IcebergStats *stats = &g_array_index(all, IcebergStats, i);
        const void *member = (const char *)stats + offset;
        if (is_bound ? !((const Bytes *)member)->data : *(const int64_t *)member < 0)
            continue;
        AvroRecord pair = avro_out_add_item(&array);
        avro_out_integer(&pair, stats->field_id);
        if (is_bound)
            avro_out_bytes(&pair, *(const Bytes *)member);
        else
            avro_out_integer(&pair, *(const int64_t *)member);
    }
}

static void put_file(AvroRecord *entry, int version, const IcebergSpec *spec,
                     const IcebergFile *file)
{
    AvroRecord record = avro_out_enter(entry);
    if (version > 1)
        avro_out_integer(&record, file->content);
    avro_out_text(&record, file->path);
    avro_out_text(&record, formats[file->format].name);
    AvroRecord partition = avro_out_enter(&record);
    for (guint i = 0; i < spec->count; i++)
        put_partition_value(&partition, spec->fields[i].type,
                            g_array_index(file->partition, Bytes, i));
    avro_out_integer(&record, file->rows);
    avro_out_integer(&record, file->bytes);
    if (version == 1)
        avro_out_integer(&record, UNUSED_BLOCK_BYTES);
    for (size_t i = 0; i < G_N_ELEMENTS(stat_maps); i++)
        put_stats(&record, file->stats, stat_maps[i].is_bound, stat_maps[i].offset);
}

static int64_t known_or(int64_t number, int64_t otherwise)
{
    return number == ICEBERG_UNKNOWN ? otherwise : number;
}

static void put_entry(AvroOut *out, int version, const IcebergSpec *spec, const IcebergFile *file,
                      IcebergManifest *manifest)
{
    int64_t sequence_number = known_or(file->sequence_number, manifest->sequence_number);
    AvroRecord entry = avro_out_begin(out);
    avro_out_integer(&entry, file->status);
    avro_out_integer(&entry, file->status == ICEBERG_EXISTING
                                 ? known_or(file->snapshot_id, manifest->snapshot_id)
                                 : manifest->snapshot_id);
    if (version > 1) {
        avro_out_integer(&entry, sequence_number);
        avro_out_integer(&entry, file->status == ICEBERG_ADDED
                                     ? manifest->sequence_number
                                     : known_or(file->file_sequence_number, sequence_number));
    }
    put_file(&entry, version, spec, file);
    avro_out_end(out);

    manifest->files[file->status]++;
    manifest->rows[file->status] += file->rows;
    if (file->status != ICEBERG_DELETED)
        manifest->min_sequence_number = MIN(manifest->min_sequence_number, sequence_number);
}

static Bytes keep_bound(IcebergManifest *manifest, IcebergType type, IcebergValue value,
                        bool is_upper)
{
    IcebergBuffer buffer;
    value = iceberg_value_as_bound(type, value, is_upper);
    return iceberg_bytes_keep(manifest->arena, iceberg_value_encode(type, value, &buffer));
}

static void summarize(IcebergManifest *manifest, const GPtrArray *files, guint place,
                      IcebergType type)
{
    IcebergSummary summary = {0};
    IcebergValue lower = {0};
    IcebergValue upper = {0};
    bool has_bounds = false;
    for (guint i = 0; i < files->len; i++) {
        const GArray *partition = ((const IcebergFile *)files->pdata[i])->partition;
        IcebergValue value;
        if (!iceberg_value_decode(type, g_array_index(partition, Bytes, place), &value)) {
            summary.has_null = true;
        } else if (isnan(value.real)) {
            summary.has_nan = true;
        } else {
            lower = !has_bounds || iceberg_value_compare(type, value, lower) < 0 ? value : lower;
            upper = !has_bounds || iceberg_value_compare(type, value, upper) > 0 ? value : upper;
            has_bounds = true;
        }
    }
    if (has_bounds) {
        summary.lower = keep_bound(manifest, type, lower, false);
        summary.upper = keep_bound(manifest, type, upper, true);
    }
    g_array_append_val(manifest->summaries, summary);
}

/* Truncating a negative decimal can give it one digit more than its type has. */
static bool fits(IcebergType type, Bytes bytes)
{
    IcebergValue value;
    return !bytes.data || (iceberg_value_decode(type, bytes, &value) &&
                           (type.kind != ICEBERG_DECIMAL ||
                            bytes.length <= iceberg_decimal_bytes(type.precision)));
}

static bool check_file(const IcebergFile *file, const IcebergSpec *spec, IcebergContent content,
                       GError **error)
{
    if (file->spec_id != spec->id || file->content != content ||
        file->partition->len != spec->count)
        return error_set(error, ERR_INTERNAL, "%s does not belong in its manifest", file->path);
    for (guint i = 0; i < spec->count; i++)
        if (!fits(spec->fields[i].type, g_array_index(file->partition, Bytes, i)))
            return error_set(error, ERR_DATA, "A value of the partition field %s is out of range",
                             spec->fields[i].name);
    return true;
}

IcebergManifest *iceberg_manifest_write(const IcebergMetadata *metadata,
                                        const IcebergSnapshot *draft, const GPtrArray *files,
                                        const char *path, GError **error)
{
    const IcebergFile *first = files->len ? files->pdata[0] : NULL;
    const IcebergSpec *spec = first ? iceberg_metadata_spec(metadata, first->spec_id) : NULL;
    int version = metadata->format_version;
    if (!spec) {
        error_set(error, ERR_WRONG_STATE, "The table no longer has the files' partition spec");
        return NULL;
    }
    if (version == 1 && first->content != ICEBERG_DATA) {
        error_set(error, ERR_UNSUPPORTED, "A table of format version 1 cannot have delete files");
        error_hint(error, "Set its property 'format-version' to '2'.");
        return NULL;
    }
    g_autoptr(json_t) schema = entry_type(version, spec);
    g_autoptr(json_t) header = header_of(metadata, spec, first->content);
    g_autoptr(AvroOut) out = avro_out_new(schema, header, error);
    if (!out)
        return NULL;
    g_autofree char *location = path_to_location(path, metadata->location);
    g_autoptr(IcebergManifest) manifest = iceberg_manifest_new(location);
    manifest->spec_id = spec->id;
    manifest->content = first->content;
    manifest->snapshot_id = draft->id;
    manifest->sequence_number = manifest->min_sequence_number = draft->sequence_number;
    for (guint i = 0; i < files->len; i++) {
        if (!check_file(files->pdata[i], spec, first->content, error))
            return NULL;
        put_entry(out, version, spec, files->pdata[i], manifest);
    }
    for (guint i = 0; i < spec->count; i++)
        summarize(manifest, files, i, spec->fields[i].type);
    return avro_out_save(out, path, &manifest->bytes, error) ? g_steal_pointer(&manifest) : NULL;
}
