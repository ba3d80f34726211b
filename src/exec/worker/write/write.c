#include "exec/worker/write/write.h"

#include "base/error.h"
#include "exec/worker/scan/iceberg/iceberg.h"
#include "exec/worker/write/deletes.h"
#include "exec/worker/write/fixed.h"
#include "exec/worker/write/inserts.h"
#include "exec/worker/write/partitioner.h"
#include "exec/worker/write/plain.h"
#include "table/declaration.h"
#include "table/iceberg/declared.h"
#include "table/iceberg/manifest.h"

/* The query of a row change runs once, though both kinds of file are made from its rows. */
#define CHANGES "temp.staged_changes"

typedef struct {
    Runner *runner;
    const WriteSpec *spec;
    const WriteLimits *limits;
    const Storage *storage;
    Output *output;
    json_t *removed; /* the change's */
    TableChange *change;
    bool is_one_of_several;
} Write;

bool write_set_up(Duck *duck, GError **error)
{
    return (udf_register(duck->connection, partitioner_udfs) &&
            udf_register(duck->connection, deletes_udfs)) ||
           error_set(error, ERR_INTERNAL, "The engine refused the functions that writes call");
}

/* The data and delete files of the snapshot that the query reads, without their stats. */
static GPtrArray *base_files(const Write *write, GError **error)
{
    const IcebergMetadata *metadata = write->output->metadata;
    g_autoptr(GPtrArray) manifests =
        iceberg_manifest_list_read(metadata, metadata->current, write->storage, error);
    if (!manifests)
        return NULL;
    g_autoptr(GPtrArray) files = iceberg_files_new();
    g_autoptr(GArray) no_fields = g_array_new(FALSE, FALSE, sizeof(int));
    for (guint i = 0; i < manifests->len; i++)
        if (!iceberg_manifest_read(metadata, manifests->pdata[i], no_fields, write->storage, files,
                                   error))
            return NULL;
    return g_steal_pointer(&files);
}

static void describe(const Write *write, const char *operation, int64_t rows)
{
    write->change->files.operation = operation;
    write->change->rows = rows;
}

/* As in Hive, a statement whose PARTITION clause names the one partition makes no dynamic one. */
static Placement placement_of(const Write *write)
{
    const IcebergSpec *spec = write->output->metadata->spec;
    return json_object_size(write->spec->static_partition) < spec->count ? PLACEMENT_DYNAMIC
                                                                         : PLACEMENT_FIXED;
}

/* A partition that the statement names is replaced whole, also where it gets no rows. */
static bool clear_fixed_partition(const Write *write, GError **error)
{
    const json_t *values = write->spec->static_partition;
    if (!values)
        return true;
    g_autoptr(GPtrArray) files = base_files(write, error);
    return files &&
           fixed_partition_files(write->output->metadata, values, files, write->removed, error);
}

/* The commit would replace the partitions of all added files, and not only those from `first` on.
 */
static bool clear_partitions_since(const Write *write, guint first, GError **error)
{
    g_autoptr(GPtrArray) files = base_files(write, error);
    return files && fixed_files_beside(write->output->metadata, write->output->added, first, files,
                                       write->removed, error);
}

/* Whether its rows would choose the hash buckets that an overwrite replaces. */
static bool chooses_buckets(const Write *write)
{
    const IcebergSpec *spec = write->output->metadata->spec;
    bool has_buckets = false;
    for (guint i = 0; i < spec->count; i++)
        has_buckets = has_buckets || spec->fields[i].transform.kind == TRANSFORM_BUCKET;
    return has_buckets && !write->spec->static_partition && !write->spec->replaces_all;
}

/* Rows share a bucket by chance, so replacing one would remove rows that nobody meant. */
static bool check_no_files(const Write *write, GError **error)
{
    g_autoptr(GPtrArray) files = base_files(write, error);
    if (!files || !files->len)
        return files != NULL;
    error_set(error, ERR_UNSUPPORTED,
              "OVERWRITE cannot replace the partitions of bucket(), as it would remove the other "
              "rows with the same hash");
    return error_hint(error, "Use MERGE, or DELETE or TRUNCATE and then INSERT INTO.");
}

static bool insert(const Write *write, const char *sql, bool overwrites, GError **error)
{
    const IcebergSpec *spec = write->output->metadata->spec;
    int keys = 0;
    for (guint i = 0; i < spec->count; i++)
        keys += spec->fields[i].transform.kind == TRANSFORM_IDENTITY;
    if (!limits_check_keys(write->limits, write->spec->keys_given, keys, error))
        return false;
    bool only_adds = !overwrites || chooses_buckets(write);
    if (overwrites &&
        !(only_adds ? check_no_files(write, error) : clear_fixed_partition(write, error)))
        return false;
    guint first = write->output->added->len;
    if (!inserts_write(write->output, sql, placement_of(write), error))
        return false;
    if (write->output->added->len == first && write->spec->static_partition &&
        iceberg_has_hive_keys(write->output->metadata))
        json_array_append(write->change->empty_partitions, write->spec->static_partition);
    IcebergChange *files = &write->change->files;
    describe(write, overwrites ? "overwrite" : files->operation, write->output->data_rows);
    bool is_partitioned = iceberg_spec_is_partitioned(spec);
    if (write->spec->replaces_all || (!only_adds && !is_partitioned))
        files->replaces = ICEBERG_REPLACES_ALL;
    else if (!only_adds && !write->is_one_of_several)
        files->replaces = ICEBERG_REPLACES_PARTITIONS;
    else if (!only_adds && !write->spec->static_partition)
        return clear_partitions_since(write, first, error);
    return true;
}

static bool optimize(const Write *write, const char *sql, GError **error)
{
    g_autoptr(GPtrArray) files = base_files(write, error);
    if (!files || !inserts_write(write->output, sql, PLACEMENT_REWRITTEN, error))
        return false;
    for (guint i = 0; i < files->len; i++)
        json_array_append_new(write->removed, json_string(((IcebergFile *)files->pdata[i])->path));
    describe(write, "replace", write->output->data_rows);
    return true;
}

static bool stage_changes(const Write *write, const char *sql, GError **error)
{
    g_autofree char *create = g_strdup_printf(
        "CREATE TEMP TABLE " CHANGES " AS SELECT " DELETES_ROW_KEY "(\"path \", \"position \") "
        "AS \"key \", * EXCLUDE (\"path \", \"position \") "
        "FROM (%s) changed(\"path \", \"position \", \"insert \")",
        sql);
    return duck_execute(write->runner->duck, create, NULL, error);
}

/* Returns the number of rows, or -1. */
static int64_t count_changes(const Write *write, const char *condition, GError **error)
{
    g_autofree char *sql =
        g_strconcat("SELECT count(*)::VARCHAR FROM " CHANGES " WHERE ", condition, NULL);
    g_autofree char *count = duck_value(write->runner->duck, sql, error);
    return count ? g_ascii_strtoll(count, NULL, 10) : -1;
}

static bool write_changes(const Write *write, const Deleter *deleter, GError **error)
{
    if (!deletes_write(deleter, write->output, "SELECT \"key \" FROM " CHANGES, error))
        return false;
    int64_t inserted = count_changes(write, "\"insert \"", error);
    int64_t rows =
        inserted < 0 ? -1 : count_changes(write, "\"insert \" OR \"key \" IS NOT NULL", error);
    if (rows < 0)
        return false;
    describe(write,
             !write->output->added->len ? "append"
             : inserted                 ? "overwrite"
                                        : "delete",
             rows);
    return !inserted || inserts_write(write->output,
                                      "SELECT * EXCLUDE (\"key \", \"insert \") FROM " CHANGES
                                      " WHERE \"insert \"",
                                      PLACEMENT_DYNAMIC, error);
}

static bool change_rows(const Write *write, const char *sql, GError **error)
{
    g_autoptr(GPtrArray) files = base_files(write, error);
    if (!files)
        return false;
    g_autoptr(Deleter) deleter = deleter_new(files);
    bool written = stage_changes(write, sql, error) && write_changes(write, deleter, error);
    duck_run(write->runner->duck, "DROP TABLE IF EXISTS " CHANGES, NULL);
    return written;
}

static bool make_files(const Write *write, const char *sql, GError **error)
{
    switch (write->spec->kind) {
    case WRITE_ROWS:
        return change_rows(write, sql, error);
    case WRITE_OPTIMIZE:
        return optimize(write, sql, error);
    default:
        return insert(write, sql, write->spec->kind == WRITE_OVERWRITE, error);
    }
}

bool write_run(Runner *runner, const WriteJob *job, GError **error)
{
    const WritePart *parts = (const WritePart *)job->parts->data;
    const WriteOrder *order = job->order;
    const Table *table = parts->spec->table;
    TableChange *change = job->change;
    if (table->format != FORMAT_ICEBERG) {
        change->staged = job_reply_own_json(job->reply, json_object());
        return plain_write(runner->duck, parts->spec, order, job->memory_limit, parts->sql, change,
                           error);
    }
    g_autoptr(Storage) storage = iceberg_storage(table, runner->warehouse_dir, runner->data_dirs);
    g_autoptr(IcebergMetadata) metadata =
        iceberg_metadata_load(table->metadata_location, storage, error);
    if (!metadata ||
        !iceberg_take_schema(metadata, json_object_get(table->declaration, DECLARED_NEXT), error))
        return false;
    g_autoptr(Output) output =
        output_new(runner->duck, metadata, order->staging, job->memory_limit, error);
    if (!output)
        return false;
    output->file_limit = order->limits.files;
    output->partition_limit = order->limits.partitions;
    json_t *removed = job_reply_own_json(job->reply, json_array());
    change->files.base_id = iceberg_metadata_current_id(metadata);
    change->files.added = job_reply_own_list(job->reply, g_ptr_array_ref(output->added));
    change->files.removed = removed;
    change->empty_partitions = job_reply_own_json(job->reply, json_array());
    change->schema_id = metadata->schema->id;
    if (iceberg_is_declared(metadata))
        change->declarations =
            job_reply_own_json(job->reply, json_incref(iceberg_declarations(metadata)));
    for (guint i = 0; i < job->parts->len; i++) {
        Write write = {runner, parts[i].spec, &order->limits, storage,
                       output, removed,       change,         job->parts->len > 1};
        if (!make_files(&write, parts[i].sql, error))
            return false;
    }
    return output_sync(output, error);
}
