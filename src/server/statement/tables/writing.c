#include "server/statement/tables/writing.h"

#include "base/error.h"
#include "catalog/change.h"
#include "server/core/write_limits.h"
#include "server/run/turns.h"
#include "server/statement/tables/committing.h"
#include "server/statement/tables/delivering.h"
#include "server/statement/tables/findings.h"
#include "server/statement/tables/loaded.h"
#include "table/declaration.h"
#include "table/iceberg/evolve.h"
#include "table/iceberg/partitions.h"

struct Writing {
    WriteOrder order;
};

const WriteSpec *writing_spec(const Task *task)
{
    return task->analysis->write;
}

const TableChange *writing_change(const Task *task)
{
    return &task->reply->change;
}

static bool is_blind(const Task *task)
{
    return task->analysis->write->kind == WRITE_INSERT;
}

static bool make_staging(Task *task, GError **error)
{
    Findings *findings = findings_of(task);
    if (!findings->writing)
        findings->writing = g_new0(Writing, 1);
    return commit_make_staging(task->commit, error);
}

static void send_to_executor(Task *task, Errand *errand)
{
    Writing *writing = findings_of(task)->writing;
    writing->order =
        (WriteOrder){task->commit->attempt.staging, write_limits(task_variables(task))};
    errand->order = &writing->order;
}

static bool take_change(Task *task, GError **error G_GNUC_UNUSED)
{
    task->modified_rows = task->reply->change.rows;
    return true;
}

const Stage writing_execute[] = {
    {.on_thread = make_staging},
    {.for_engine = send_to_executor},
    {.on_loop = take_change},
    {0},
};

static bool changes_nothing(const Task *task)
{
    const IcebergChange *files = &task->reply->change.files;
    return !files->added->len && !json_array_size(files->removed) &&
           files->replaces != ICEBERG_REPLACES_ALL;
}

/* As in Hive, a partition that the statement names is there afterwards, with or without rows. */
static bool leaves_empty_partition(const Task *task)
{
    return task->analysis->write->static_partition && !task->reply->change.files.added->len &&
           declaration_has_format(task->table);
}

static bool adds_deletes(const Task *task)
{
    return task->analysis->write->kind == WRITE_ROWS;
}

static bool check_row_modes(const Task *task, GError **error)
{
    return !adds_deletes(task) ||
           iceberg_check_settings(task->commit->metadata, ICEBERG_WRITES_DELETES, error);
}

bool writing_apply(Task *task, GError **error)
{
    if (leaves_empty_partition(task))
        iceberg_partitions_keep_named(task->commit->metadata, task->zone,
                                      task->analysis->write->static_partition);
    if (changes_nothing(task))
        return true;
    const TableChange *change = &task->reply->change;
    IcebergChange files = change->files;
    /* A MERGE that only inserts has still read the table. */
    if (!is_blind(task) && g_str_equal(files.operation, "append"))
        files.operation = "overwrite";
    return check_row_modes(task, error) &&
           commit_apply(task->commit, task->table, &files, change->schema_id, change->declarations,
                        error);
}

void writing_end(Task *task)
{
    Findings *findings = findings_of(task);
    Writing *writing = findings->writing;
    if (!writing)
        return;
    write_limits_clear(&findings->writing->order.limits);
    g_clear_pointer(&findings->writing, g_free);
}

static void analyze(Task *task, Errand *errand)
{
    errand->query = g_strdup(task->text);
    errand->analysis_only = true;
}

static bool take_target(Task *task, GError **error)
{
    const WriteSpec *write = task->analysis->write;
    g_clear_pointer(&task->table, table_free);
    task->table = write ? table_copy(write->table) : NULL;
    return task->table || error_set(error, ERR_INTERNAL, "The statement has no table to write to");
}

static bool check_target(Task *task, GError **error)
{
    return commit_check_ahead(task->commit, task->table, adds_deletes(task), error);
}

/* A table that this server made is hardly ever refused, and is spared a load of its metadata. */
static const Stage *check_if_foreign(const Task *task)
{
    static const Stage stages[] = {{.on_thread = check_target}, {0}};
    const Table *table = task->table;
    if (table->format != FORMAT_ICEBERG)
        return delivering_check;
    return table->managed && !json_object_get(table->properties, HANDED_OVER_PROPERTY) ? NULL
                                                                                       : stages;
}

static bool wait_to_rewrite(Task *task)
{
    if (is_blind(task) || !turns_wait_to_rewrite(task))
        return false;
    operation_log(task->operation, "Waiting for another statement that changes rows of %s.%s",
                  task->table->database, task->table->name);
    return true;
}

static bool apply_unless_in_conflict(Task *task, GError **error)
{
    if (writing_apply(task, error))
        return true;
    if (!task->commit->attempt.conflicted)
        return false;
    g_clear_error(error);
    return true;
}

/* Each conflict means that another statement has landed, so there is no limit to these runs. */
static bool retry_after_conflict(Task *task, GError **error G_GNUC_UNUSED)
{
    if (!task->commit->attempt.conflicted)
        return true;
    operation_log(task->operation, "Running again: another statement changed %s.%s meanwhile",
                  task->table->database, task->table->name);
    commit_start_over(task->commit);
    write_limits_clear(&findings_of(task)->writing->order.limits);
    stages_start_over(task);
    return true;
}

static bool swap(Task *task, Store *store, GError **error)
{
    if (!commit_swap(task->commit, store, &task->table, error))
        return false;
    stages_note_change(task, "WRITE");
    return true;
}

static bool entrust(Task *task, Store *store, GError **error G_GNUC_UNUSED)
{
    commit_entrust(task->commit, store);
    return true;
}

static bool publish(Task *task, GError **error)
{
    if (!commit_publish(task->commit, task->table, (SwapConsent){stages_begin_commit, task}, error))
        return false;
    if (!task->commit->attempt.conflicted)
        stages_note_change(task, "WRITE");
    return true;
}

static bool refresh(Task *task, Store *store, GError **error G_GNUC_UNUSED)
{
    catalog_refresh_table(store, task->table);
    return true;
}

static const Stage *land(const Task *task)
{
    static const Stage own[] = {{.in_catalog = swap}, {0}};
    static const Stage in_metastore[] = {
        {.in_catalog = entrust},
        {.on_thread = publish, .commits = true},
        {.on_loop = retry_after_conflict},
        {.in_catalog = refresh},
        {0},
    };
    return task->table->catalog == CATALOG_METASTORE ? in_metastore : own;
}

static const Stage *commit_if_changed(const Task *task)
{
    static const Stage stages[] = {
        {.waits = wait_to_rewrite,
         .waits_for = "another statement of its pool changes rows of its table"},
        {.include = committing_open},
        {.include = loaded_check},
        {.on_thread = apply_unless_in_conflict},
        {.on_loop = retry_after_conflict},
        {.include = committing_save},
        {.choose = land},
        {0},
    };
    static const Stage plain[] = {{.include = loaded_check}, {.include = delivering_write}, {0}};
    if (task->table->format != FORMAT_ICEBERG)
        return plain;
    return changes_nothing(task) && !leaves_empty_partition(task) ? loaded_check : stages;
}

const Stage writing_statement[] = {
    {.for_engine = analyze},
    {.on_loop = take_target},
    {.choose = check_if_foreign},
    {.include = writing_execute},
    {.choose = commit_if_changed},
    {.include = loaded_set_aside},
    {0},
};
