#include "server/statement/writing.h"

#include "base/error.h"
#include "server/history.h"
#include "server/query/governor.h"
#include "server/statement/committing.h"
#include "server/write_limits.h"
#include "table/iceberg/evolve.h"

/* A second attempt holds the turn to rewrite, so only TRUNCATE or ALTER can spoil it. */
#define MAX_ATTEMPTS 4

struct Writing {
    json_t *translation;
    json_t *change;
    json_t *record; /* its row of history, which waits for the outcome of the commit */
    int attempts;
};

static const json_t *write_of(const Task *task)
{
    return json_object_get(task->writing->translation, "write");
}

static bool is_blind(const Task *task)
{
    return json_text_is(write_of(task), "kind", "insert") ||
           json_text_is(write_of(task), "kind", "load");
}

static bool make_staging(Task *task, GError **error)
{
    if (!task->writing)
        task->writing = g_new0(Writing, 1);
    Writing *writing = task->writing;
    writing->attempts++;
    writing->translation = json_incref(task->reply);
    return commit_make_staging(task->commit, error);
}

static void send_to_executor(Task *task, Errand *errand)
{
    Writing *writing = task->writing;
    json_t *order = json_object_get(writing->translation, "write");
    json_object_set_new(order, "staging", json_string(task->commit->attempt.staging));
    json_object_set_new(order, "limits", write_limits(task_variables(task)));
    errand->job = json_incref(writing->translation);
    errand->record = &writing->record;
}

static bool take_change(Task *task, GError **error)
{
    Writing *writing = task->writing;
    writing->change = json_incref(json_object_get(task->reply, "change"));
    if (json_text_is(write_of(task), "replaces", "all"))
        json_object_set_new(writing->change, "replaces", json_string("all"));
    json_decref(task->reply);
    task->reply = json_incref(writing->translation);
    task->operation->commits = true;
    task->modified_rows = json_integer_of(writing->change, "rows");
    return json_text_of(writing->change, "operation") ||
           error_set(error, ERR_INTERNAL, "The executor did not say what it wrote");
}

const Stage writing_execute[] = {
    {.on_files = make_staging},
    {.for_engine = send_to_executor},
    {.on_loop = take_change},
    {0},
};

static bool read_change(const Task *task, IcebergChange *change, GError **error)
{
    const json_t *given = task->writing->change;
    const json_t *base = json_object_get(given, "base_snapshot_id");
    const json_t *added = json_object_get(given, "added");
    change->operation = json_text_of(given, "operation");
    /* A MERGE that only inserts has still read the table. */
    if (!is_blind(task) && g_str_equal(change->operation, "append"))
        change->operation = "overwrite";
    change->base_id = json_is_integer(base) ? json_integer_value(base) : ICEBERG_NO_SNAPSHOT;
    change->removed = json_object_get(given, "removed");
    if (json_text_is(given, "replaces", "all"))
        change->replaces = ICEBERG_REPLACES_ALL;
    if (json_text_is(given, "replaces", "partitions"))
        change->replaces = ICEBERG_REPLACES_PARTITIONS;
    for (size_t i = 0; i < json_array_size(added); i++) {
        IcebergFile *file = iceberg_file_from_json(json_array_get(added, i), error);
        if (!file)
            return false;
        g_ptr_array_add(change->added, file);
    }
    return true;
}

static bool changes_nothing(const json_t *change)
{
    return !json_array_size(json_object_get(change, "added")) &&
           !json_array_size(json_object_get(change, "removed")) &&
           !json_text_is(change, "replaces", "all");
}

static bool adds_deletes(const json_t *write)
{
    return json_text_is(write, "kind", "rows");
}

static bool check_row_modes(const Task *task, GError **error)
{
    return !adds_deletes(write_of(task)) ||
           iceberg_check_settings(task->commit->metadata, ICEBERG_WRITES_DELETES, error);
}

bool writing_apply(Task *task, GError **error)
{
    if (changes_nothing(task->writing->change))
        return true;
    g_autoptr(GPtrArray) added = iceberg_files_new();
    IcebergChange change = {.added = added};
    if (!check_row_modes(task, error) || !read_change(task, &change, error))
        return false;
    const json_t *given = task->writing->change;
    return commit_apply(task->commit, task->table, &change,
                        (int)json_integer_of(given, "schema_id"),
                        json_object_get(given, "declarations"), error);
}

static void record_outcome(Task *task, json_t *record, const GError *error)
{
    if (error) {
        json_object_set_new(record, "state",
                            json_string(query_state_names[governor_state_for(error)]));
        json_object_set_new(record, "reason", json_string(error->message));
    }
    history_record(task->server->history, RECORD_QUERY, record);
}

static void end_attempt(Task *task)
{
    Writing *writing = task->writing;
    g_clear_pointer(&writing->translation, json_decref);
    g_clear_pointer(&writing->change, json_decref);
}

void writing_end(Task *task)
{
    Writing *writing = task->writing;
    if (!writing)
        return;
    end_attempt(task);
    if (writing->record)
        record_outcome(task, writing->record, task->error ? task->error : task->operation->error);
    g_clear_pointer(&task->writing, g_free);
}

static void analyze(Task *task, Errand *errand)
{
    errand->query = g_strdup(task->text);
    errand->analysis_only = true;
}

static bool take_target(Task *task, GError **error)
{
    const json_t *target = json_object_get(json_object_get(task->reply, "write"), "table");
    g_clear_pointer(&task->table, table_free);
    task->table = target ? table_from_json(target) : NULL;
    return task->table || error_set(error, ERR_INTERNAL, "The statement has no table to write to");
}

static bool check_target(Task *task, GError **error)
{
    return commit_check_ahead(task->commit, task->table,
                              adds_deletes(json_object_get(task->reply, "write")), error);
}

/* A table that this server made is hardly ever refused, and is spared a load of its metadata. */
static const Stage *check_if_foreign(const Task *task)
{
    static const Stage stages[] = {{.on_files = check_target}, {0}};
    const Table *table = task->table;
    return table->managed && !json_object_get(table->properties, HANDED_OVER_PROPERTY) ? NULL
                                                                                       : stages;
}

static bool wait_to_rewrite(Task *task)
{
    if (is_blind(task) ||
        commit_take_turn(task->commit, TURN_TO_REWRITE, task->table, stages_resume, task))
        return false;
    operation_log(task->operation, "Waiting for another statement that changes rows of %s.%s",
                  task->table->database, task->table->name);
    return true;
}

static bool end_if_empty(Task *task, GError **error G_GNUC_UNUSED)
{
    task->settled = changes_nothing(task->writing->change);
    return true;
}

static bool apply_unless_in_conflict(Task *task, GError **error)
{
    if (writing_apply(task, error))
        return true;
    if (!task->commit->attempt.conflicted || task->writing->attempts == MAX_ATTEMPTS)
        return false;
    g_clear_error(error);
    return true;
}

static bool retry_after_conflict(Task *task, GError **error G_GNUC_UNUSED)
{
    if (!task->commit->attempt.conflicted)
        return true;
    operation_log(task->operation, "Running again: another statement changed %s.%s meanwhile",
                  task->table->database, task->table->name);
    commit_start_over(task->commit);
    end_attempt(task);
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

const Stage writing_statement[] = {
    {.for_engine = analyze},
    {.on_loop = take_target},
    {.choose = check_if_foreign},
    {.include = writing_execute},
    {.on_loop = end_if_empty},
    {.waits = wait_to_rewrite},
    {.include = committing_open},
    {.on_files = apply_unless_in_conflict},
    {.on_loop = retry_after_conflict},
    {.include = committing_save},
    {.in_catalog = swap},
    {0},
};
