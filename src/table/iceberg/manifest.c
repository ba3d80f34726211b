#include "table/iceberg/manifest.h"

#include <string.h>

#include "base/error.h"
#include "table/avro/avro_in.h"
#include "table/format.h"
#include "table/iceberg/files.h"
#include "table/iceberg/manifest_ids.h"

#define EQUALITY_DELETES 2
#define ARENA_BLOCK 64

typedef struct {
    const IcebergManifest *manifest;
    const IcebergSpec *spec;
    const GArray *wanted;
    GPtrArray *live;       /* may be NULL */
    GHashTable *locations; /* of the live files; may be NULL */
    int64_t files[3];
    int64_t rows[3];
} Reading;

/* An entry as it is written, before it is checked. */
typedef struct {
    IcebergFile *file;
    int64_t status;
    int64_t content;
    Bytes format;
    bool is_encrypted;
} Entry;

IcebergManifest *iceberg_manifest_new(const char *path)
{
    IcebergManifest *manifest = g_new0(IcebergManifest, 1);
    manifest->path = g_strdup(path);
    manifest->summaries = g_array_new(FALSE, FALSE, sizeof(IcebergSummary));
    manifest->arena = g_string_chunk_new(ARENA_BLOCK);
    return manifest;
}

void iceberg_manifest_free(IcebergManifest *manifest)
{
    if (!manifest)
        return;
    g_free(manifest->path);
    g_array_unref(manifest->summaries);
    g_string_chunk_free(manifest->arena);
    g_free(manifest);
}

GPtrArray *iceberg_manifests_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)iceberg_manifest_free);
}

/* False if the value, which is not null, cannot be of the type. */
static bool read_value(AvroCursor *cursor, const AvroShape *shape, IcebergType type,
                       IcebergBuffer *buffer, IcebergValue *value)
{
    bool is_real = shape->kind == SHAPE_FLOAT || shape->kind == SHAPE_DOUBLE;
    if (is_real != iceberg_type_is_real(type))
        return false;
    if (!is_real && !iceberg_type_has_bytes(type) && type.kind != ICEBERG_DECIMAL) {
        *value = (IcebergValue){.integer = avro_integer(cursor, shape, 0)};
        return true;
    }
    Bytes bytes = avro_take_bytes(cursor, shape);
    /* Some writers give a uuid as text, as Avro itself does. */
    return iceberg_value_decode(type, bytes, value) ||
           (type.kind == ICEBERG_UUID && bytes.data &&
            iceberg_value_parse(type, (const char *)bytes.data, bytes.length, buffer, value));
}

/* Early writers numbered partition fields afresh in each manifest, so the place is what is left. */
static guint place_in_spec(const IcebergSpec *spec, int id, guint otherwise)
{
    for (guint i = 0; i < spec->count; i++)
        if (spec->fields[i].id == id)
            return i;
    return otherwise;
}

static void read_partition(AvroCursor *cursor, const AvroShape *shape, const IcebergSpec *spec,
                           IcebergFile *file)
{
    const AvroShape *record = avro_expect(cursor, shape, SHAPE_RECORD);
    if ((record ? record->count : 0) != spec->count || file->partition->len) {
        avro_break(cursor);
        return;
    }
    for (guint i = 0; i < spec->count; i++)
        iceberg_file_add_partition(file, spec->fields[i].type, NULL);
    for (guint i = 0; record && i < record->count; i++) {
        const AvroShape *chosen = avro_choose(cursor, record->members[i].shape);
        guint place = place_in_spec(spec, record->members[i].id, i);
        IcebergType type = spec->fields[place].type;
        IcebergBuffer buffer;
        IcebergValue value;
        if (chosen && read_value(cursor, chosen, type, &buffer, &value))
            g_array_index(file->partition, Bytes, place) =
                iceberg_file_keep(file, iceberg_value_encode(type, value, &buffer));
        else if (chosen)
            avro_break(cursor);
    }
}

static bool is_wanted(const GArray *wanted, int id)
{
    for (guint i = 0; wanted && i < wanted->len; i++)
        if (g_array_index(wanted, int, i) == id)
            return true;
    return !wanted;
}

static void read_stat(AvroCursor *cursor, const AvroShape *shape, int map, int field_id,
                      IcebergFile *file)
{
    IcebergStats *stats = iceberg_file_edit_stats(file, field_id);
    if (map == FILE_LOWER_BOUNDS)
        stats->lower = iceberg_file_keep(file, avro_take_bytes(cursor, shape));
    else if (map == FILE_UPPER_BOUNDS)
        stats->upper = iceberg_file_keep(file, avro_take_bytes(cursor, shape));
    else if (map == FILE_COLUMN_BYTES)
        stats->bytes = avro_integer(cursor, shape, ICEBERG_UNKNOWN);
    else if (map == FILE_VALUE_COUNTS)
        stats->values = avro_integer(cursor, shape, ICEBERG_UNKNOWN);
    else if (map == FILE_NULL_COUNTS)
        stats->nulls = avro_integer(cursor, shape, ICEBERG_UNKNOWN);
    else
        stats->nans = avro_integer(cursor, shape, ICEBERG_UNKNOWN);
}

/* A map by field id is an array of pairs. */
static void read_stats(AvroCursor *cursor, AvroMember map, const GArray *wanted, IcebergFile *file)
{
    const AvroShape *array = avro_expect(cursor, map.shape, SHAPE_ARRAY);
    if (!array)
        return;
    const AvroShape *pair = array->members[0].shape;
    if (pair->kind != SHAPE_RECORD || pair->count != 2) {
        avro_break(cursor);
        return;
    }
    for (int64_t left = 0; avro_next_item(cursor, &left);) {
        int field_id = (int)avro_integer(cursor, pair->members[0].shape, -1);
        if (field_id < 0)
            avro_break(cursor);
        else if (is_wanted(wanted, field_id))
            read_stat(cursor, pair->members[1].shape, map.id, field_id, file);
        else
            avro_pass_over(cursor, pair->members[1].shape);
    }
}

static void read_file_member(AvroCursor *cursor, AvroMember member, const Reading *reading,
                             Entry *entry)
{
    IcebergFile *file = entry->file;
    switch (member.id) {
    case FILE_CONTENT:
        entry->content = avro_integer(cursor, member.shape, ICEBERG_DATA);
        break;
    case FILE_PATH:
        g_free(file->path);
        file->path = avro_text(cursor, member.shape);
        break;
    case FILE_FORMAT:
        entry->format = avro_take_bytes(cursor, member.shape);
        break;
    case FILE_PARTITION:
        read_partition(cursor, member.shape, reading->spec, file);
        break;
    case FILE_ROWS:
        file->rows = avro_integer(cursor, member.shape, ICEBERG_UNKNOWN);
        break;
    case FILE_BYTES:
        file->bytes = avro_integer(cursor, member.shape, ICEBERG_UNKNOWN);
        break;
    case FILE_COLUMN_BYTES:
    case FILE_VALUE_COUNTS:
    case FILE_NULL_COUNTS:
    case FILE_NAN_COUNTS:
    case FILE_LOWER_BOUNDS:
    case FILE_UPPER_BOUNDS:
        read_stats(cursor, member, reading->wanted, file);
        break;
    case FILE_ENCRYPTION_KEY:
        entry->is_encrypted = avro_take_bytes(cursor, member.shape).length > 0;
        break;
    default:
        avro_pass_over(cursor, member.shape);
    }
}

static void read_entry_member(AvroCursor *cursor, AvroMember member, const Reading *reading,
                              Entry *entry)
{
    IcebergFile *file = entry->file;
    if (member.id == ENTRY_STATUS) {
        entry->status = avro_integer(cursor, member.shape, ICEBERG_UNKNOWN);
    } else if (member.id == ENTRY_SNAPSHOT_ID) {
        file->snapshot_id = avro_integer(cursor, member.shape, ICEBERG_UNKNOWN);
    } else if (member.id == ENTRY_SEQUENCE_NUMBER) {
        file->sequence_number = avro_integer(cursor, member.shape, ICEBERG_UNKNOWN);
    } else if (member.id == ENTRY_FILE_SEQUENCE_NUMBER) {
        file->file_sequence_number = avro_integer(cursor, member.shape, ICEBERG_UNKNOWN);
    } else if (member.id == ENTRY_FILE) {
        const AvroShape *record = avro_expect(cursor, member.shape, SHAPE_RECORD);
        for (guint i = 0; record && i < record->count; i++)
            read_file_member(cursor, record->members[i], reading, entry);
    } else {
        avro_pass_over(cursor, member.shape);
    }
}

/* Only an added entry may leave its sequence numbers out, except in version 1, which has none. */
static void inherit(IcebergFile *file, const IcebergManifest *manifest)
{
    if (file->snapshot_id == ICEBERG_UNKNOWN)
        file->snapshot_id = manifest->snapshot_id;
    if (file->status != ICEBERG_ADDED && manifest->sequence_number != 0)
        return;
    if (file->sequence_number == ICEBERG_UNKNOWN)
        file->sequence_number = manifest->sequence_number;
    if (file->file_sequence_number == ICEBERG_UNKNOWN)
        file->file_sequence_number = manifest->sequence_number;
}

static bool check_live_entry(const Entry *entry, const Reading *reading, GError **error)
{
    IcebergFile *file = entry->file;
    if (file->by_equality)
        return (file->content != ICEBERG_DATA && file->sequence_number >= 0) ||
               iceberg_refuse_equality_deletes(error);
    if (entry->is_encrypted)
        return error_set(error, ERR_UNSUPPORTED, "Encrypted files are not supported");
    g_autofree char *name =
        g_utf8_make_valid((const char *)entry->format.data, (gssize)MIN(entry->format.length, 20));
    const Format *format = format_with_schema(name);
    if (!format)
        return error_set(error, ERR_UNSUPPORTED, "Iceberg files in the %s format are not supported",
                         name);
    file->format = (TableFormat)(format - formats);
    if (entry->content != reading->manifest->content || file->sequence_number < 0)
        return error_set(error, ERR_DATA, "Its entry for %s does not fit the manifest", file->path);
    return true;
}

static bool read_entry(AvroCursor *cursor, const AvroShape *record, void *data, GError **error)
{
    Reading *reading = data;
    g_autoptr(IcebergFile) file =
        iceberg_file_new(reading->manifest->content, NULL, reading->spec->id);
    file->rows = ICEBERG_UNKNOWN;
    Entry entry = {.file = file, .status = ICEBERG_UNKNOWN};
    for (guint i = 0; i < record->count; i++)
        read_entry_member(cursor, record->members[i], reading, &entry);
    if (cursor->is_broken || !file->path || !entry.format.data || file->rows < 0 ||
        file->partition->len != reading->spec->count || entry.status < ICEBERG_EXISTING ||
        entry.status > ICEBERG_DELETED ||
        __builtin_add_overflow(reading->rows[entry.status], file->rows,
                               &reading->rows[entry.status]))
        return error_set(error, ERR_DATA, "It is not a valid manifest");
    file->status = (IcebergStatus)entry.status;
    reading->files[file->status]++;
    if (file->status != ICEBERG_DELETED && reading->locations)
        g_hash_table_add(reading->locations, g_strdup(file->path));
    if (file->status == ICEBERG_DELETED || !reading->live)
        return true;
    file->by_equality = entry.content == EQUALITY_DELETES;
    inherit(file, reading->manifest);
    if (!check_live_entry(&entry, reading, error))
        return false;
    g_ptr_array_add(reading->live, g_steal_pointer(&file));
    return true;
}

static bool read_entries(const IcebergMetadata *metadata, Reading *reading, const Storage *storage,
                         GError **error)
{
    const IcebergManifest *manifest = reading->manifest;
    reading->spec = iceberg_metadata_spec(metadata, manifest->spec_id);
    if (!reading->spec)
        return error_set(error, ERR_DATA, "The partition spec %d of %s is missing",
                         manifest->spec_id, manifest->path);
    g_autoptr(AvroIn) in = iceberg_file_open_avro(manifest->path, storage, error);
    if (!in)
        return false;
    /* A file that is cut between two blocks looks whole. */
    if ((int64_t)avro_in_size(in) < manifest->bytes)
        return error_set(error, ERR_DATA, "Cannot read %s: it is cut short", manifest->path);
    return avro_in_each(in, read_entry, reading, error);
}

bool iceberg_manifest_read(const IcebergMetadata *metadata, const IcebergManifest *manifest,
                           const GArray *wanted, const Storage *storage, GPtrArray *files,
                           GError **error)
{
    Reading reading = {.manifest = manifest,
                       .wanted = manifest->content == ICEBERG_DATA ? wanted : NULL,
                       .live = files};
    return read_entries(metadata, &reading, storage, error);
}

bool iceberg_manifest_list_files(const IcebergMetadata *metadata, const IcebergManifest *manifest,
                                 const Storage *storage, GHashTable *locations, GError **error)
{
    g_autoptr(GArray) none = g_array_new(FALSE, FALSE, sizeof(int));
    Reading reading = {.manifest = manifest, .wanted = none, .locations = locations};
    return read_entries(metadata, &reading, storage, error);
}

bool iceberg_refuse_equality_deletes(GError **error)
{
    error_set(error, ERR_UNSUPPORTED, "Equality deletes are not supported");
    return error_hint(error, "Compact the table with the engine that wrote them.");
}

bool iceberg_manifest_count(const IcebergMetadata *metadata, IcebergManifest *manifest,
                            const Storage *storage, GError **error)
{
    g_autoptr(GArray) none = g_array_new(FALSE, FALSE, sizeof(int));
    Reading reading = {.manifest = manifest, .wanted = none};
    if (!read_entries(metadata, &reading, storage, error))
        return false;
    memcpy(manifest->files, reading.files, sizeof reading.files);
    memcpy(manifest->rows, reading.rows, sizeof reading.rows);
    return true;
}

GPtrArray *iceberg_snapshot_files(const IcebergMetadata *metadata, const IcebergSnapshot *snapshot,
                                  const Storage *storage, GError **error)
{
    g_autoptr(GPtrArray) manifests = iceberg_manifest_list_read(metadata, snapshot, storage, error);
    if (!manifests)
        return NULL;
    g_autoptr(GPtrArray) files = iceberg_files_new();
    for (guint i = 0; i < manifests->len; i++)
        if (!iceberg_manifest_read(metadata, manifests->pdata[i], NULL, storage, files, error))
            return NULL;
    return g_steal_pointer(&files);
}
