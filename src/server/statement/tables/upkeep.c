#include "server/statement/tables/upkeep.h"

#include "base/error.h"
#include "catalog/catalog.h"
#include "server/core/manner.h"
#include "server/statement/tables/committing.h"
#include "server/statement/tables/delivering.h"
#include "server/statement/tables/findings.h"
#include "server/statement/tables/moment.h"
#include "table/iceberg/expire.h"
#include "table/iceberg/versions.h"
#include "table/partition.h"

static bool find_table(Task *task, Store *store, Privileges wanted, GError **error)
{
    const Statement *statement = task->statement;
    g_autoptr(GError) fault = NULL;
    task->table =
        catalog_open(store, task->viewer, wanted, task->database, statement->name, &fault);
    if (task->table && statement->kind == STATEMENT_TRUNCATE &&
        task->table->format != FORMAT_ICEBERG && !table_is_view(task->table))
        return table_check_readable(task->table, error);
    if (task->table)
        return table_check_own(task->table, error) &&
               (task->table->format == FORMAT_ICEBERG ||
                error_set(error, ERR_UNSUPPORTED, "%s.%s is not an Iceberg table", task->database,
                          statement->name));
    task->settled = statement->tolerant && error_code(fault) == ERR_TABLE_NOT_FOUND;
    if (!task->settled)
        g_propagate_error(error, g_steal_pointer(&fault));
    return task->settled;
}

static bool find_to_truncate(Task *task, Store *store, GError **error)
{
    return find_table(task, store, PRIVILEGE_DELETE, error) &&
           (task->settled || !table_is_materialized(task->table) ||
            error_set(error, ERR_INVALID,
                      "%s.%s is a materialized view, which only REBUILD changes", task->database,
                      task->statement->name));
}

/* The place of the field that holds a column's own values, or -1. */
static int find_identity(const IcebergMetadata *metadata, const IcebergSpec *spec, const char *name)
{
    int place = iceberg_schema_find(metadata->schema, name);
    const IcebergField *column = place < 0 ? NULL : metadata->schema->fields->pdata[place];
    for (guint i = 0; column && i < spec->count; i++)
        if (spec->fields[i].source_id == column->id &&
            spec->fields[i].transform.kind == TRANSFORM_IDENTITY)
            return (int)i;
    return -1;
}

/* As an INSERT stores the value that PARTITION gives a CHAR or a VARCHAR. */
static char *stored_text(const IcebergField *column, const char *value)
{
    if (!column->is_declared || !datatype_is_text(column->declared))
        return g_strdup(value);
    glong length = MIN(g_utf8_strlen(value, -1), column->declared.precision);
    while (column->declared.kind == TYPE_CHAR && length &&
           *g_utf8_offset_to_pointer(value, length - 1) == ' ')
        length--;
    return g_utf8_substring(value, 0, length);
}

/* Clears *matches if the file is of another partition. With no file, it only checks the term. */
static bool test_term(const IcebergMetadata *metadata, const Zone *zone, const SpecTerm *term,
                      const IcebergFile *file, bool *matches, GError **error)
{
    const IcebergSpec *spec =
        file ? iceberg_metadata_spec(metadata, file->spec_id) : metadata->spec;
    int place = find_identity(metadata, spec, term->column);
    if (place < 0)
        return error_set(error, ERR_INVALID, "%s partitioned by the values of %s; use DELETE",
                         file ? "Older files of the table are not" : "The table is not",
                         term->column);
    if (term->test == TEST_ANY)
        return true;
    IcebergType type = spec->fields[place].type;
    IcebergBuffer buffer;
    IcebergValue wanted = {0};
    bool wants_null = !term->value || g_str_equal(term->value, DEFAULT_PARTITION);
    const IcebergField *column =
        iceberg_schema_field(metadata->schema, spec->fields[place].source_id);
    g_autofree char *text = wants_null ? NULL : stored_text(column, term->value);
    if (text && !iceberg_value_parse_in(zone, type, text, &buffer, &wanted))
        return error_set(error, ERR_INVALID, "'%s' is not a value of the partition column %s",
                         term->value, term->column);
    if (!file)
        return true;
    IcebergValue value;
    bool is_null =
        !iceberg_value_decode(type, g_array_index(file->partition, Bytes, place), &value);
    unsigned outcome = is_null == wants_null ? TEST_EQUAL : TEST_LESS | TEST_GREATER;
    if (is_null || wants_null) {
        *matches &= (term->test & outcome) == outcome && (!is_null || wants_null);
        return true;
    }
    int order = iceberg_value_compare(type, value, wanted);
    outcome = order < 0 ? TEST_LESS : order > 0 ? TEST_GREATER : TEST_EQUAL;
    *matches &= (term->test & outcome) != 0;
    return true;
}

static bool test_file(const IcebergMetadata *metadata, const Zone *zone,
                      const PartitionSpec *partition, const IcebergFile *file, bool *matches,
                      GError **error)
{
    *matches = true;
    for (guint i = 0; i < partition->terms->len; i++)
        if (!test_term(metadata, zone, &g_array_index(partition->terms, SpecTerm, i), file, matches,
                       error))
            return false;
    return true;
}

static bool list_partition(const Commit *commit, const Zone *zone, const PartitionSpec *partition,
                           json_t *paths, GError **error)
{
    const IcebergMetadata *metadata = commit->metadata;
    bool matches = false;
    if (!test_file(metadata, zone, partition, NULL, &matches, error))
        return false;
    g_autoptr(GPtrArray) files =
        iceberg_snapshot_files(metadata, metadata->current, commit->storage, error);
    for (guint i = 0; files && i < files->len; i++) {
        const IcebergFile *file = files->pdata[i];
        if (!test_file(metadata, zone, partition, file, &matches, error))
            return false;
        if (matches)
            json_array_append_new(paths, json_string(file->path));
    }
    return files != NULL;
}

static bool remove_rows(Task *task, GError **error)
{
    const GPtrArray *partitions = task->statement->partitions;
    g_autoptr(GPtrArray) none = iceberg_files_new();
    g_autoptr(json_t) removed = json_array();
    IcebergChange change = {
        .operation = "delete",
        .base_id = iceberg_metadata_current_id(task->commit->metadata),
        .replaces = partitions->len ? ICEBERG_REPLACES_NOTHING : ICEBERG_REPLACES_ALL,
        .added = none,
        .removed = removed,
    };
    return (!partitions->len ||
            list_partition(task->commit, task->zone, partitions->pdata[0], removed, error)) &&
           commit_add_snapshot(task->commit, &change, error);
}

static void note_change(Task *task)
{
    StatementKind kind = task->statement->kind;
    stages_note_change(task, kind == STATEMENT_TRUNCATE ? "TRUNCATE_TABLE"
                             : kind == STATEMENT_EXPIRE ? "EXPIRE_SNAPSHOTS"
                                                        : "REMOVE_ORPHAN_FILES");
}

static bool swap(Task *task, Store *store, GError **error)
{
    if (!commit_swap(task->commit, store, &task->table, error))
        return false;
    note_change(task);
    return true;
}

/* Impala asks for no such consent. */
static bool check_consent(Task *task, GError **error)
{
    const Table *table = task->table;
    if (table_is_purged(table) || task->statement->force ||
        manner_of(task_variables(task)).dialect == DIALECT_IMPALA)
        return true;
    error_set(error, ERR_INVALID,
              "Cannot truncate the external table %s.%s, whose files are not its own",
              table->database, table->name);
    return error_hint(error, "To delete them, add FORCE, or set '" PURGE_PROPERTY "'='true'.");
}

static bool bind_partition(Task *task, GError **error)
{
    const GPtrArray *partitions = task->statement->partitions;
    return !partitions->len || spec_bind(partitions->pdata[0], task->table, error);
}

static const Stage *truncate_by_format(const Task *task)
{
    static const Stage iceberg[] = {{.include = committing_open},
                                    {.on_thread = remove_rows},
                                    {.include = committing_save},
                                    {.in_catalog = swap},
                                    {0}};
    static const Stage plain[] = {{.on_loop = check_consent},
                                  {.on_thread = bind_partition},
                                  {.include = delivering_write},
                                  {0}};
    return task->table->format == FORMAT_ICEBERG ? iceberg : plain;
}

const Stage upkeep_truncate[] = {
    {.reads_catalog = find_to_truncate}, {.choose = truncate_by_format}, {0}};

static bool find_to_expire(Task *task, Store *store, GError **error)
{
    return find_table(task, store, PRIVILEGE_ALTER, error);
}

static bool remove_snapshots(Task *task, GError **error)
{
    Commit *commit = task->commit;
    guint before = commit->metadata->snapshots->len;
    const json_t *references = json_object_get(commit->metadata->document, "refs");
    size_t names = json_object_size(references);
    if (!iceberg_expire(commit->metadata, findings_of(task)->moments_ms[0], commit->storage,
                        commit->freed, error))
        return false;
    task_notice(task, "Expired %u of %u snapshots", before - commit->metadata->snapshots->len,
                before);
    task->settled =
        before == commit->metadata->snapshots->len && names == json_object_size(references);
    return true;
}

const Stage upkeep_expire[] = {
    {.reads_catalog = find_to_expire},
    {.for_engine = moment_ask},
    {.on_thread = moment_take},
    {.include = committing_open},
    {.on_thread = remove_snapshots},
    {.include = committing_save},
    {.in_catalog = swap},
    {0},
};

/* The table's turn keeps out the files of a commit that is under way. */
static bool find_orphans(Task *task, GError **error)
{
    Commit *commit = task->commit;
    if (!iceberg_find_orphans(commit->metadata, commit->folder, findings_of(task)->moments_ms[0],
                              commit->storage, commit->freed, error))
        return false;
    task_notice(task, "Found %u files that the table does not name", commit->freed->len);
    return true;
}

static bool doom_orphans(Task *task, Store *store, GError **error G_GNUC_UNUSED)
{
    commit_record(task->commit, store, task->table);
    note_change(task);
    return true;
}

/*
 * A backup may point at a later commit that is about to go. A file of a higher number shows its
 * restore that the table lives on, and keeps that commit's number from being given again.
 */
static const Stage *outnumber_orphans(const Task *task)
{
    static const Stage stages[] = {{.include = committing_save}, {.in_catalog = swap}, {0}};
    static const Stage as_it_is[] = {{.in_catalog = doom_orphans}, {0}};
    const Commit *commit = task->commit;
    for (guint i = 0; i < commit->freed->len; i++)
        if (iceberg_version_of(commit->freed->pdata[i]) >
            iceberg_version_of(commit->metadata->path))
            return stages;
    return as_it_is;
}

const Stage upkeep_remove_orphans[] = {
    {.reads_catalog = find_to_expire},
    {.for_engine = moment_ask},
    {.on_thread = moment_take},
    {.include = committing_open},
    {.on_thread = find_orphans},
    {.choose = outnumber_orphans},
    {0},
};
