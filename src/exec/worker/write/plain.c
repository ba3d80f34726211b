/* One file is open at a time, so rows that choose their partitions are sorted first. */
#include "exec/worker/write/plain.h"

#include "base/error.h"
#include "base/units.h"
#include "exec/worker/runtime/uplink.h"
#include "exec/worker/scan/orc/orc.h"
#include "exec/worker/trace/hooks.h"
#include "exec/worker/write/format/encoder.h"
#include "exec/worker/write/limits.h"
#include "sql/query/print/type.h"
#include "storage/file.h"
#include "table/format.h"
#include "table/partition.h"

#define UNSORTED "temp.staged_rows"
#define BUFFERS_PER_LIMIT 8
#define MIN_BUFFER_BYTES MIB
#define MAX_BUFFER_BYTES (128 * MIB)

typedef struct {
    const WriteSpec *spec;
    const WriteOrder *order;
    const Encoder *encoder;
    FileDesign design;
    Cells *row;
    TableChange *change;
    bool is_dynamic;
    guint file_count;

    char *partition; /* the name of the one that gets the rows now, or NULL */
    Outfile *file;   /* this and the next are NULL until it has a row */
    void *state;
} Plain;

static const Encoder *find_encoder(TableFormat format, GError **error)
{
    if (format == FORMAT_ORC) {
        const Encoder *encoder = orc_module_find("orc_encoder", error);
        g_prefix_error(error, "Cannot write ORC: ");
        return encoder;
    }
    if (format == FORMAT_PARQUET || (formats[format].is_text && format != FORMAT_MULTIDELIMITED))
        return format == FORMAT_PARQUET ? &parquet_encoder : &text_encoder;
    error_set(error, ERR_UNSUPPORTED, "Writing %s files is not supported", formats[format].name);
    return NULL;
}

/* Hadoop knows the codec of a text file only by this. */
static const char *suffix_of(const Plain *plain)
{
    static const char *const of_text[TEXT_CODECS] = {"", ".deflate", ".gz"};
    if (plain->encoder == &text_encoder)
        return of_text[plain->design.text_codec];
    return plain->design.is_directory ? "" : plain->encoder->suffix;
}

static bool open_file(Plain *plain, GError **error)
{
    g_autofree char *name = g_strdup_printf("%05u%s", plain->file_count++, suffix_of(plain));
    g_autofree char *path = g_build_filename(plain->order->staging, name, NULL);
    json_array_append_new(json_object_get(plain->change->staged, plain->partition),
                          json_string(name));
    return limits_check_files(plain->order->limits.files, plain->file_count, error) &&
           (plain->file = outfile_create(path, error)) &&
           (plain->state = plain->encoder->begin(&plain->design, plain->file, error));
}

static void close_file(Plain *plain)
{
    g_clear_pointer(&plain->state, plain->encoder->free);
    g_clear_pointer(&plain->file, outfile_close);
}

static bool finish_file(Plain *plain, GError **error)
{
    bool is_whole = !plain->state || (plain->encoder->finish(plain->state, error) &&
                                      file_sync(plain->file->path, error));
    close_file(plain);
    return is_whole;
}

/* As in Hive, an empty string goes where NULL does. */
static bool enter_partition(Plain *plain, const char **values, GError **error)
{
    const Table *table = plain->spec->table;
    json_t *staged = plain->change->staged;
    for (guint i = 0; i < table->partition_keys; i++)
        values[i] = values[i] && *values[i] ? values[i] : NULL;
    g_clear_pointer(&plain->partition, g_free);
    if (!finish_file(plain, error) || !(plain->partition = partition_name(table, values, error)))
        return false;
    if (json_object_get(staged, plain->partition))
        return true;
    json_object_set_new(staged, plain->partition, json_array());
    if (!plain->is_dynamic || plain->spec->keys_given == (int)table->partition_keys)
        return true;
    uplink_count(METRIC_CREATED_PARTITIONS, 1);
    return limits_check_partitions(plain->order->limits.partitions,
                                   (int64_t)json_object_size(staged), error);
}

static bool enter_named_partition(Plain *plain, GError **error)
{
    const Table *table = plain->spec->table;
    g_autofree const char **values = g_new0(const char *, table->partition_keys + 1);
    for (guint i = 0; i < table->partition_keys; i++)
        values[i] = json_text_of(plain->spec->static_partition, partition_key(table, i)->name);
    return enter_partition(plain, values, error);
}

/* Each is ended by a NUL, and is empty for NULL. */
static bool spell_keys(const Plain *plain, idx_t row, GString *keys, GError **error)
{
    g_string_truncate(keys, 0);
    for (guint i = plain->design.columns; i < plain->row->count; i++) {
        const Cells *key = &plain->row->members[i];
        size_t start = keys->len;
        if (!cells_is_null(key, row) && datatype_is_text(key->type))
            span_append(keys, cells_bytes(key, row));
        else if (!cells_is_null(key, row))
            cells_append_text(keys, key, row);
        if (start + strlen(keys->str + start) < keys->len)
            return cells_refuse(key, row, "a folder's name cannot hold a NUL", error);
        g_string_append_c(keys, '\0');
    }
    return true;
}

static bool enter_spelled_partition(Plain *plain, const GString *keys, GError **error)
{
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    for (char *at = keys->str; at < keys->str + keys->len; at += strlen(at) + 1)
        g_ptr_array_add(values, at);
    return enter_partition(plain, (const char **)values->pdata, error);
}

static bool add_rows(Plain *plain, idx_t first, idx_t end, GError **error)
{
    plain->change->rows += (int64_t)(end - first);
    return first == end || ((plain->state || open_file(plain, error)) &&
                            plain->encoder->add(plain->state, first, end, error));
}

/* `last` has the keys of the row before. */
static bool add_chunk(Plain *plain, idx_t rows, GString *last, GError **error)
{
    g_autoptr(GString) keys = g_string_new(NULL);
    idx_t first = 0;
    for (idx_t row = 0; plain->is_dynamic && row < rows; row++) {
        if (!spell_keys(plain, row, keys, error))
            return false;
        if (g_string_equal(keys, last))
            continue;
        if (!add_rows(plain, first, row, error) || !enter_spelled_partition(plain, keys, error))
            return false;
        span_append(g_string_truncate(last, 0), span_of_string(keys));
        first = row;
    }
    return add_rows(plain, first, rows, error);
}

static bool write_rows(Plain *plain, Duck *duck, const char *sql, GError **error)
{
    g_auto(duckdb_result) result = {0};
    g_autoptr(GString) last = g_string_new(NULL);
    hooks_expect_encoder();
    if (!duck_execute(duck, sql, &result, error))
        return false;
    for (;;) {
        g_auto(duckdb_data_chunk) chunk = duckdb_fetch_chunk(result);
        if (!chunk)
            return !duckdb_result_error(&result) || duck_fail(duckdb_result_error(&result), error);
        cells_show(plain->row, chunk);
        tally_begin_call(hooks_encoder());
        bool is_added =
            duck_goes_on(error) && add_chunk(plain, duckdb_data_chunk_get_size(chunk), last, error);
        tally_end_call(0);
        if (!is_added)
            return false;
    }
}

static char *typed_query(const GPtrArray *columns, const char *sql)
{
    g_autoptr(GString) typed = g_string_new(NULL);
    for (guint i = 0; i < columns->len; i++) {
        g_autofree char *type = engine_type(((Column *)columns->pdata[i])->type);
        g_string_append_printf(typed, "%sCAST(#%u AS %s) AS c%u", i ? ", " : "SELECT ", i + 1, type,
                               i);
    }
    g_string_append_printf(typed, " FROM (%s)", sql);
    return duck_streamable(typed->str, columns->len);
}

/* The table numbers the rows, so that each partition keeps their order. */
static bool write_sorted(Plain *plain, Duck *duck, const char *sql, GError **error)
{
    g_autofree char *create = g_strconcat("CREATE TEMP TABLE " UNSORTED " AS ", sql, NULL);
    g_autoptr(GString) sort = g_string_new("FROM " UNSORTED " ORDER BY ");
    for (guint i = plain->design.columns; i < plain->row->count; i++)
        g_string_append_printf(sort, "c%u, ", i);
    g_string_append(sort, "rowid");
    bool is_written =
        duck_execute(duck, create, NULL, error) && write_rows(plain, duck, sort->str, error);
    duck_run(duck, "DROP TABLE IF EXISTS " UNSORTED, NULL);
    return is_written;
}

/* A directory gets its file even with no rows. */
static bool write_all(Plain *plain, Duck *duck, const char *sql, GError **error)
{
    g_autofree char *typed = typed_query(plain->spec->table->columns, sql);
    if (plain->is_dynamic)
        return write_sorted(plain, duck, typed, error);
    return enter_named_partition(plain, error) &&
           (!plain->design.is_directory || open_file(plain, error)) &&
           write_rows(plain, duck, typed, error);
}

bool plain_write(Duck *duck, const WriteSpec *spec, const WriteOrder *order, int64_t memory_limit,
                 const char *sql, TableChange *change, GError **error)
{
    const Table *table = spec->table;
    g_autoptr(Cells) row = cells_new(table->columns);
    Plain plain = {
        .spec = spec,
        .order = order,
        .encoder = find_encoder(table->format, error),
        .design = {table, row, table_data_columns(table), table_is_directory(table),
                   CLAMP(memory_limit / BUFFERS_PER_LIMIT, MIN_BUFFER_BYTES, MAX_BUFFER_BYTES),
                   order->text_codec},
        .row = row,
        .change = change,
        .is_dynamic = table->partition_keys && !spec->static_partition,
    };
    if (!plain.encoder || !plain.encoder->check(&plain.design, error) ||
        !limits_check_keys(&order->limits, spec->keys_given, (int)table->partition_keys, error))
        return false;
    bool is_written = write_all(&plain, duck, sql, error) && finish_file(&plain, error);
    close_file(&plain);
    g_free(plain.partition);
    return is_written;
}
