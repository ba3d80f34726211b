#include "server/statement/tables/writing.h"

#include "base/error.h"
#include "catalog/change.h"
#include "server/run/turns.h"
#include "server/statement/tables/committing.h"
#include "server/statement/tables/delivering.h"
#include "server/statement/tables/draft.h"
#include "server/statement/tables/loaded.h"
#include "server/statement/tables/overlap.h"
#include "server/statement/tables/targets.h"
#include "server/statement/tables/territory.h"
#include "server/statement/tables/tracing.h"
#include "table/iceberg/evolve.h"
#include "table/iceberg/partitions.h"

static bool next_target(Task *task)
{
    return targets_next(task, NULL);
}

static bool adopt_target(Task *task, GError **error G_GNUC_UNUSED)
{
    targets_adopt(task);
    return true;
}

static bool make_staging(Task *task, GError **error)
{
    return commit_make_staging(task->commit, error);
}

static void send_to_executor(Task *task, Errand *errand)
{
    errand->orders = targets_orders(task);
}

static bool count_rows(Task *task, GError **error)
{
    const GPtrArray *changes = task->reply->changes;
    task->modified_rows = 0;
    for (guint i = 0; i < changes->len; i++)
        task->modified_rows += ((TableChange *)changes->pdata[i])->rows;
    return changes->len == task->analysis->writes->len ||
           error_set(error, ERR_INTERNAL, "The executor has not reported on each target");
}

const Stage writing_execute[] = {
    {.on_loop = adopt_target},
    {.repeats = next_target, .include = (const Stage[]){{.on_thread = make_staging}, {0}}},
    {.for_engine = send_to_executor},
    {.on_loop = count_rows},
    {0},
};

static bool changes_nothing(const Task *task)
{
    const IcebergChange *files = &targets_change(task)->files;
    return !files->added->len && !json_array_size(files->removed) &&
           files->replaces != ICEBERG_REPLACES_ALL;
}

static bool adds_deletes(const Task *task)
{
    return targets_spec(task)->kind == WRITE_ROWS;
}

static bool check_row_modes(const Task *task, GError **error)
{
    return !adds_deletes(task) ||
           iceberg_check_settings(task->commit->metadata, ICEBERG_WRITES_DELETES, error);
}

bool writing_apply(Task *task, GError **error)
{
    /* As in Hive, a partition that the statement names is there afterwards. */
    const json_t *named = targets_change(task)->empty_partitions;
    for (size_t i = 0; i < json_array_size(named); i++)
        iceberg_partitions_keep_named(task->commit->metadata, task->zone, json_array_get(named, i));
    if (changes_nothing(task))
        return true;
    const TableChange *change = targets_change(task);
    IcebergChange files = change->files;
    /* A MERGE that only inserts has still read the table. */
    if (adds_deletes(task) && g_str_equal(files.operation, "append"))
        files.operation = "overwrite";
    return check_row_modes(task, error) &&
           commit_apply(task->commit, task->table, &files, change->schema_id, change->declarations,
                        error);
}

static bool take_targets(Task *task, GError **error)
{
    if (!task->analysis->writes->len)
        return error_set(error, ERR_INTERNAL, "The statement has no table to write to");
    targets_take(task);
    return true;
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

static bool removes_rows(const Task *task)
{
    return !changes_nothing(task) &&
           (adds_deletes(task) || !g_str_equal(targets_change(task)->files.operation, "append"));
}

/* At one table only: that turn just makes conflicts rarer, and two could be waited for crosswise.
 */
static bool wait_to_rewrite(Task *task)
{
    bool rewrites = targets_next(task, removes_rows);
    targets_end_round(task);
    if (!rewrites || commit_has_turn(task->commit, TURN_TO_REWRITE) || !turns_wait_to_rewrite(task))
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
static bool retry_after_conflict(Task *task, GError **error)
{
    if (!task->commit->attempt.conflicted)
        return true;
    if (targets_any_landed(task))
        return error_set(error, ERR_WRONG_STATE,
                         "Write conflict: another statement changed %s.%s while this one ran.",
                         task->table->database, task->table->name);
    operation_log(task->operation, "Running again: another statement changed %s.%s meanwhile",
                  task->table->database, task->table->name);
    commit_start_over(task->commit);
    stages_start_over(task);
    return true;
}

static bool is_changed(const Task *task)
{
    return !changes_nothing(task) || json_array_size(targets_change(task)->empty_partitions);
}

static bool is_changed_here(const Task *task)
{
    return is_changed(task) && task->table->catalog != CATALOG_METASTORE;
}

static bool is_changed_in_metastore(const Task *task)
{
    return is_changed(task) && task->table->catalog == CATALOG_METASTORE;
}

/* The audit log gets the table that is in hand afterwards. */
static bool swap_all(Task *task, Store *store, GError **error)
{
    while (targets_next(task, is_changed_here))
        if (!commit_check_swap(task->commit, store, &task->table, error))
            return false;
    while (targets_next(task, is_changed_here)) {
        if (!commit_swap(task->commit, store, &task->table, error))
            return false;
        tracing_record_write(task, store);
    }
    targets_next(task, is_changed_here);
    stages_note_change(task, "WRITE");
    return true;
}

static bool note_swapped(Task *task, GError **error G_GNUC_UNUSED)
{
    targets_note_landed(task);
    while (targets_next(task, is_changed_here)) {
        g_autofree char *name = g_strjoin(".", task->table->database, task->table->name, NULL);
        task_audit(task, "WRITE", name);
        targets_note_landed(task);
    }
    return true;
}

static bool note_landed(Task *task, GError **error G_GNUC_UNUSED)
{
    targets_note_landed(task);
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
    tracing_record_write(task, store);
    return true;
}

static bool has_plain_files(const Task *task)
{
    return targets_change(task)->staged != NULL;
}

static bool next_plain(Task *task)
{
    return targets_next(task, has_plain_files);
}

/* A delivery may wait long for readers. */
static bool give_up_turns(Task *task, GError **error G_GNUC_UNUSED)
{
    for (Commit *commit = commit_first(task->commit); commit; commit = commit->next)
        for (TurnKind kind = 0; kind < TURN_KINDS; kind++)
            commit_give_up_turn(commit, kind);
    return true;
}

static const Stage land_plain[] = {
    {.on_loop = give_up_turns},      {.include = delivering_put},
    {.include = loaded_check_again}, {.include = delivering_land},
    {.include = loaded_set_aside},   {.include = delivering_settle},
    {.on_loop = note_landed},        {0},
};

static const Stage *end_iceberg_load(const Task *task)
{
    static const Stage stages[] = {
        {.include = loaded_set_aside}, {.on_thread = loaded_note_nulls}, {0}};
    return targets_spec(task)->load && !has_plain_files(task) ? stages : NULL;
}

static bool next_changed(Task *task)
{
    return targets_next(task, is_changed);
}

static bool next_in_metastore(Task *task)
{
    return targets_next(task, is_changed_in_metastore);
}

/* Once, as one transaction takes them all. */
static bool any_to_swap(Task *task)
{
    bool found = targets_next(task, is_changed_here);
    targets_end_round(task);
    return found && task->commit->attempt.state == COMMIT_JOURNALLED;
}

/* A write of no rows has no commit, and says all the same where the table's rows come from. */
static bool next_left_alone(Task *task)
{
    while (targets_next(task, NULL))
        if (!is_changed(task) && !has_plain_files(task) && !targets_spec(task)->unless_exists &&
            targets_spec(task)->kind != WRITE_OPTIMIZE)
            return true;
    return false;
}

static bool trace(Task *task, Store *store, GError **error G_GNUC_UNUSED)
{
    g_autoptr(Table) now =
        task->table->catalog == CATALOG_NATIVE ? catalog_reread(store, task->table) : NULL;
    if (task->table->catalog != CATALOG_NATIVE ||
        (now && g_str_equal(now->name, task->table->name) &&
         g_str_equal(now->database, task->table->database)))
        tracing_record_write(task, store);
    return true;
}

static const Stage prepare_snapshot[] = {
    {.include = committing_open},
    {.on_thread = apply_unless_in_conflict},
    {.on_loop = retry_after_conflict},
    {.include = committing_save},
    {0},
};

static const Stage land_in_metastore[] = {
    {.in_catalog = entrust},           {.on_thread = publish, .commits = true},
    {.on_loop = retry_after_conflict}, {.on_loop = note_landed},
    {.in_catalog = refresh},           {0},
};

static const Stage land_here[] = {{.in_catalog = swap_all}, {.on_loop = note_swapped}, {0}};

static const Stage *guard_paths(const Task *task)
{
    static const Stage stages[] = {{.reads_catalog = territory_check_writes}, {0}};
    return task->viewer->guarded ? stages : NULL;
}

const Stage writing_stage_files[] = {
    {.for_engine = draft_analyze_query},
    {.choose = guard_paths},
    {.on_loop = take_targets},
    {.repeats = next_target, .include = (const Stage[]){{.choose = check_if_foreign}, {0}}},
    {.include = writing_execute},
    {0},
};

/* The metastore's tables land first, as only they can still be overtaken. */
const Stage writing_statement[] = {
    {.include = writing_stage_files},
    {.include = overlap_check},
    {.waits = wait_to_rewrite,
     .waits_for = "another statement of its pool changes rows of its table"},
    {.repeats = next_changed, .include = prepare_snapshot},
    {.include = loaded_check},
    {.repeats = next_in_metastore, .include = land_in_metastore},
    {.repeats = any_to_swap, .include = land_here},
    {.repeats = next_plain, .include = land_plain},
    {.choose = end_iceberg_load},
    {.repeats = next_left_alone, .include = (const Stage[]){{.in_catalog = trace}, {0}}},
    {0},
};
