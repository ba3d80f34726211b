#include "exec/worker/write/output.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "exec/worker/runtime/uplink.h"
#include "exec/worker/write/decimals.h"
#include "exec/worker/write/fields.h"
#include "exec/worker/write/format/codec.h"
#include "exec/worker/write/report.h"
#include "storage/file.h"
#include "table/iceberg/metrics.h"

#define CODEC_PROPERTY "write.parquet.compression-codec"
#define FILE_BYTES_PROPERTY "write.target-file-size-bytes"
#define DEFAULT_FILE_BYTES (512 * MIB)
/* Each thread holds a row group, raw and encoded, beside whatever the query itself needs. */
#define ROW_GROUPS_PER_LIMIT 16
#define MIN_ROW_GROUP_BYTES MIB
#define MAX_ROW_GROUP_BYTES (128 * MIB)

static bool read_codec(Output *output, GError **error)
{
    const char *wanted = json_text_of(output->metadata->properties, CODEC_PROPERTY);
    PageCodec codec = CODEC_SNAPPY;
    if (wanted && !codec_find(wanted, &codec))
        return error_set(error, ERR_UNSUPPORTED,
                         "The table's " CODEC_PROPERTY " is %s, but only " CODEC_NAMES
                         " can be written",
                         wanted);
    output->codec = codec_name(codec);
    return true;
}

static bool read_file_bytes(Output *output, GError **error)
{
    const char *wanted = json_text_of(output->metadata->properties, FILE_BYTES_PROPERTY);
    output->file_bytes = DEFAULT_FILE_BYTES;
    return !wanted ||
           g_ascii_string_to_signed(wanted, 10, 1, G_MAXINT64, &output->file_bytes, NULL) ||
           error_set(error, ERR_INVALID,
                     "The table's " FILE_BYTES_PROPERTY " is '%s', which is not a number of bytes",
                     wanted);
}

Output *output_new(Duck *duck, const IcebergMetadata *metadata, const char *folder,
                   int64_t memory_limit, GError **error)
{
    g_autoptr(Output) output = g_new(Output, 1);
    *output = (Output){
        .duck = duck,
        .metadata = metadata,
        .folder = folder,
        .row_group_bytes = CLAMP(memory_limit / ROW_GROUPS_PER_LIMIT / duck->threads,
                                 MIN_ROW_GROUP_BYTES, MAX_ROW_GROUP_BYTES),
        .added = iceberg_files_new(),
    };
    /* Keeping the order of rows that no ORDER BY sorted would hold many of them in memory. */
    return read_codec(output, error) && read_file_bytes(output, error) &&
                   (output->metrics = iceberg_metrics_modes(metadata, error)) &&
                   duck_run(duck, "SET preserve_insertion_order = false", error)
               ? g_steal_pointer(&output)
               : NULL;
}

void output_free(Output *output)
{
    duck_run(output->duck, "RESET preserve_insertion_order", NULL);
    g_free(output->data_options);
    g_clear_pointer(&output->metrics, g_hash_table_unref);
    g_ptr_array_unref(output->added);
    g_free(output);
}

/* The engine makes a file even for no rows. */
static void discard(const IcebergFile *file)
{
    file_remove(file->path, NULL);
    uplink_count(METRIC_CREATED_FILES, -1);
    uplink_count(METRIC_BYTES_WRITTEN, -file->bytes);
}

/* Takes over the file. */
static void add(Output *output, IcebergFile *file, const GArray *partition)
{
    if (!file->rows) {
        discard(file);
        iceberg_file_free(file);
        return;
    }
    for (guint i = 0; i < partition->len; i++) {
        Bytes value = iceberg_file_keep(file, g_array_index(partition, Bytes, i));
        g_array_append_val(file->partition, value);
    }
    file_start_sync(file->path);
    g_ptr_array_add(output->added, file);
}

static bool check_count(const Output *output, const GPtrArray *files, GError **error)
{
    int64_t count = output->added->len;
    for (guint i = 0; i < files->len; i++)
        count += ((const IcebergFile *)files->pdata[i])->rows > 0;
    return limits_check_files(output->file_limit, count, error);
}

static GPtrArray *copy(const Output *output, const char *query, const char *path,
                       const char *options, const GPtrArray *fields, GError **error)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    g_string_printf(sql, "COPY (%s) TO ", query);
    text_append_quoted(sql, path, '\'');
    g_string_append_printf(sql, " (FORMAT parquet, COMPRESSION %s, RETURN_STATS, %s)",
                           output->codec, options);
    g_auto(duckdb_result) report = {0};
    if (!duck_execute(output->duck, sql->str, &report, error))
        return NULL;
    g_autoptr(GPtrArray) files =
        report_files(output->duck, &report, fields, output->metrics, error);
    return files && check_count(output, files, error) ? g_steal_pointer(&files) : NULL;
}

static const char *data_options(Output *output)
{
    if (!output->data_options) {
        g_autofree char *ids = fields_ids(output->metadata->schema->fields);
        output->data_options =
            g_strdup_printf("FILE_SIZE_BYTES %" PRId64 ", ROW_GROUP_SIZE_BYTES %" PRId64
                            ", FILENAME_PATTERN '{uuid}', OVERWRITE_OR_IGNORE, FIELD_IDS %s",
                            output->file_bytes, output->row_group_bytes, ids);
    }
    return output->data_options;
}

GPtrArray *output_copy_rows(Output *output, const char *query, GError **error)
{
    const GPtrArray *fields = output->metadata->schema->fields;
    g_autoptr(GPtrArray) files =
        copy(output, query, output->folder, data_options(output), fields, error);
    for (guint i = 0; files && i < files->len; i++)
        if (!decimals_narrow(files->pdata[i], fields, error))
            return NULL;
    return g_steal_pointer(&files);
}

void output_add_data(Output *output, GPtrArray *files, const GArray *partition)
{
    while (files->len) {
        IcebergFile *file = g_ptr_array_steal_index(files, 0);
        file->spec_id = output->metadata->spec->id;
        output->data_rows += file->rows;
        add(output, file, partition);
    }
}

bool output_add_deletes(Output *output, const IcebergFile *data, const char *positions,
                        GError **error)
{
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    IcebergField path = {ICEBERG_DELETE_PATH_ID, "file_path", .type.kind = ICEBERG_STRING,
                         .children = none};
    IcebergField position = {ICEBERG_DELETE_POSITION_ID, "pos", .type.kind = ICEBERG_LONG,
                             .children = none};
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    g_ptr_array_add(fields, &path);
    g_ptr_array_add(fields, &position);
    g_autofree char *ids = fields_ids(fields);
    g_autofree char *options = g_strconcat("FIELD_IDS ", ids, NULL);

    g_autoptr(GString) query = g_string_new("SELECT ");
    text_append_quoted(query, data->path, '\'');
    g_string_append_printf(query, " AS file_path, pos FROM (%s) deleted(pos) ORDER BY pos",
                           positions);
    g_autofree char *id = g_uuid_string_random();
    g_autofree char *name = g_strdup_printf("%s/%s-deletes.parquet", output->folder, id);
    g_autoptr(GPtrArray) files = copy(output, query->str, name, options, fields, error);
    if (!files)
        return false;
    IcebergFile *file = g_ptr_array_steal_index(files, 0);
    file->content = ICEBERG_POSITION_DELETES;
    file->spec_id = data->spec_id;
    /* Readers match deletes to their data file by these, so they are never cut short. */
    IcebergValue whole = {.bytes = {(const uint8_t *)data->path, strlen(data->path)}};
    iceberg_file_set_bounds(file, path.id, path.type, &whole, &whole);
    add(output, file, data->partition);
    return true;
}

bool output_sync(const Output *output, GError **error)
{
    for (size_t i = 0; i < output->added->len; i++)
        if (!file_sync(((IcebergFile *)output->added->pdata[i])->path, error))
            return false;
    return true;
}
