#include "server/statement/tables/upkeep.h"

#include "base/error.h"
#include "catalog/catalog.h"
#include "server/core/manner.h"
#include "server/statement/tables/committing.h"
#include "server/statement/tables/delivering.h"
#include "server/statement/tables/findings.h"
#include "server/statement/tables/moment.h"
#include "server/statement/tables/partitions_iceberg.h"
#include "table/iceberg/expire.h"
#include "table/iceberg/versions.h"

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

static void note_change(Task *task)
{
    stages_note_change(task, task->statement->kind == STATEMENT_EXPIRE ? "EXPIRE_SNAPSHOTS"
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
    static const Stage plain[] = {{.on_loop = check_consent},
                                  {.on_thread = bind_partition},
                                  {.include = delivering_write},
                                  {0}};
    return task->table->format == FORMAT_ICEBERG ? partitions_iceberg_truncate : plain;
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
