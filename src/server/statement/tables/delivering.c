#include "server/statement/tables/delivering.h"

#include "base/error.h"
#include "catalog/change.h"
#include "metastore/filling.h"
#include "server/core/write_limits.h"
#include "server/run/turns.h"
#include "server/statement/tables/findings.h"
#include "server/statement/tables/inventory.h"
#include "server/statement/tables/purge.h"
#include "server/statement/tables/targets.h"
#include "server/statement/tables/tracing.h"
#include "server/statement/tables/unloading.h"
#include "table/format.h"
#include "table/layout.h"
#include "warehouse/commit.h"

#define READERS "queries still read the files that it replaces"

static bool truncates(const Task *task)
{
    return task->statement->kind == STATEMENT_TRUNCATE;
}

static bool replaces(const Task *task)
{
    return truncates(task) || targets_spec(task)->kind == WRITE_OVERWRITE;
}

static bool is_new(const Task *task)
{
    return task->statement->kind == STATEMENT_CREATE_TABLE;
}

static json_t *staged(const Task *task)
{
    return truncates(task) ? findings_of(task)->emptied : targets_change(task)->staged;
}

/* Whether the sys database has it. */
static bool is_ours(const Task *task)
{
    return task->table->catalog == CATALOG_NATIVE && !is_new(task) &&
           !table_is_directory(task->table);
}

static bool has_same_columns(const Table *before, const Table *now)
{
    bool is_same = before->columns->len == now->columns->len;
    for (guint i = 0; is_same && i < now->columns->len; i++) {
        const Column *old = before->columns->pdata[i];
        const Column *column = now->columns->pdata[i];
        is_same = g_str_equal(old->name, column->name) && datatype_equal(old->type, column->type);
    }
    return is_same;
}

static bool check_unchanged(const Table *before, const Table *now, GError **error)
{
    return (before->format == now->format && g_strcmp0(before->location, now->location) == 0 &&
            json_equal(before->serde_properties, now->serde_properties) &&
            has_same_columns(before, now)) ||
           error_set(error, ERR_WRONG_STATE,
                     "%s.%s was altered while the statement ran. Nothing was written; run it again",
                     before->database, before->name);
}

static bool reread(Task *task, Store *store, GError **error)
{
    g_autoptr(Table) before = table_copy(task->table);
    return commit_reread(store, &task->table, error) && check_unchanged(before, task->table, error);
}

static bool survey(Task *task, Store *store, GError **error)
{
    if (is_ours(task) && !reread(task, store, error))
        return false;
    if (is_ours(task))
        catalog_read_partitions(store, task->table);
    return purge_note_tables(task, store, error);
}

static bool check_in_metastore(const Task *task, GError **error)
{
    if (task->table->catalog != CATALOG_METASTORE)
        return true;
    g_autoptr(Table) now = metastore_reread_to_fill(task->table, error);
    return now && check_unchanged(task->table, now, error);
}

static bool check_ahead(Task *task, GError **error)
{
    Cargo cargo = {.replaces = replaces(task), .is_new = is_new(task)};
    return check_in_metastore(task, error) && unloading_check(task, &cargo, error);
}

static bool note_codec(Task *task, GError **error G_GNUC_UNUSED)
{
    const char *other = NULL;
    write_text_codec(task_variables(task), &other);
    if (other && formats[task->table->format].is_text)
        task_notice(task, "The text is not compressed, as %.200s is not supported; GzipCodec is",
                    other);
    return true;
}

const Stage delivering_check[] = {
    {.on_loop = note_codec}, {.reads_catalog = purge_note_tables}, {.on_thread = check_ahead}, {0}};

static Deliveries *deliveries_of(const Task *task)
{
    return warehouse_deliveries(task->server->warehouse);
}

static void on_readers_gone(void *data)
{
    Task *task = data;
    *(Vigil **)task->stage_state = NULL;
    stages_resume(task);
}

/* Other engines see the old files beside the new for as long as ours need them. */
static bool wait_for_readers(Task *task)
{
    Vigil **vigil = task->stage_state;
    if (!replaces(task) ||
        !(*vigil = deliveries_await_readers(deliveries_of(task), task->table->location,
                                            on_readers_gone, task)))
        return false;
    operation_log(task->operation, "Waiting for the queries that read %s.%s", task->table->database,
                  task->table->name);
    return true;
}

static void leave_readers(Task *task)
{
    g_clear_pointer((Vigil **)task->stage_state, vigil_leave);
}

static bool begin(Task *task, GError **error G_GNUC_UNUSED)
{
    task->commit->delivery =
        delivery_begin(deliveries_of(task), task->table->location, !replaces(task));
    return true;
}

static bool list_emptied(Task *task, GError **error)
{
    g_autoptr(GPtrArray) partitions = inventory_find(task, error);
    json_t *emptied = findings_of(task)->emptied = json_object();
    for (guint i = 0; partitions && i < partitions->len; i++)
        json_object_set_new(emptied, ((Partition *)partitions->pdata[i])->name, json_array());
    return partitions && (partitions->len || !task->statement->partitions->len ||
                          error_set(error, ERR_NOT_FOUND, "Partition not found in %s.%s",
                                    task->table->database, task->table->name));
}

static bool plan(Task *task, GError **error)
{
    if (!check_in_metastore(task, error) || (truncates(task) && !list_emptied(task, error)))
        return false;
    Cargo cargo = {staged(task), task->commit->attempt.staging, replaces(task), is_new(task)};
    return unloading_plan(task, &cargo, error);
}

static bool journal(Task *task, Store *store, GError **error G_GNUC_UNUSED)
{
    delivery_journal(task->commit->delivery, store);
    return true;
}

/* A new partition is registered before the write lands, so that no query finds only a part of it.
 */
static bool put(Task *task, GError **error)
{
    return delivery_put(task->commit->delivery, error) &&
           (task->table->catalog != CATALOG_METASTORE ||
            metastore_note_filled(task->table, staged(task), error));
}

const Stage delivering_put[] = {
    {.waits = wait_for_readers,
     .waits_for = READERS,
     .state_size = sizeof(Vigil *),
     .leave = leave_readers},
    {.waits = turns_wait_to_commit, .waits_for = "another statement commits to its table"},
    {.on_loop = begin},
    {.reads_catalog = survey},
    {.on_thread = plan},
    {.in_catalog = journal},
    {.on_thread = put},
    {0},
};

static void on_settled(void *data, const GError *fault)
{
    Task *task = data;
    *(Delivery **)task->stage_state = NULL;
    if (fault)
        error_set(&task->error, ERR_STORAGE,
                  "The write has landed, but other programs still see the files that it replaces, "
                  "which the server's next start deletes. %s",
                  fault->message);
    stages_resume(task);
}

static bool settle(Task *task)
{
    Commit *commit = task->commit;
    Delivery **delivery = task->stage_state;
    *delivery = g_steal_pointer(&commit->delivery);
    delivery_settle(*delivery, commit->sponsor, on_settled, task);
    commit_give_up_turn(commit, TURN_TO_COMMIT);
    return true;
}

static void leave_settling(Task *task)
{
    g_clear_pointer((Delivery **)task->stage_state, delivery_disown);
}

const Stage delivering_settle[] = {
    {.waits = settle,
     .waits_for = READERS,
     .state_size = sizeof(Delivery *),
     .leave = leave_settling},
    {0},
};

static bool land(Task *task, Store *store, GError **error)
{
    if (is_ours(task) && !reread(task, store, error))
        return false;
    json_t *written = is_ours(task) && task->table->partition_keys ? staged(task) : NULL;
    for (void *at = json_object_iter(written); at; at = json_object_iter_next(written, at)) {
        g_autoptr(json_t) recorded =
            catalog_find_partition(store, task->table, json_object_iter_key(at));
        if (json_is_null(recorded))
            catalog_unmark_partition(store, task->table, json_object_iter_key(at));
    }
    delivery_land(task->commit->delivery, store);
    if (!truncates(task))
        tracing_record_write(task, store);
    stages_note_change(task, truncates(task) ? "TRUNCATE_TABLE" : "WRITE");
    return true;
}

const Stage delivering_land[] = {{.in_catalog = land}, {0}};

const Stage delivering_write[] = {
    {.include = delivering_put}, {.include = delivering_land}, {.include = delivering_settle}, {0}};
