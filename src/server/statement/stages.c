#include "server/statement/stages.h"

#include "base/text.h"
#include "server/clerk.h"
#include "server/query/memo.h"
#include "server/warehouse/commit.h"
#include "server/warehouse/writing.h"

static void advance(Task *task);

/* A client that is told of a cancel must find nothing changed, so a transaction ends first. */
static void on_stop(void *data, const GError *error)
{
    Task *task = data;
    if (task->committed)
        return;
    if (task->in_transaction) {
        if (!task->stop)
            task->stop = g_error_copy(error);
        return;
    }
    operation_end(task->operation, error);
    if (task->waiting)
        stages_resume(task);
}

static void on_spool_change(void *task G_GNUC_UNUSED)
{
}

static json_t *describe(void *task G_GNUC_UNUSED)
{
    return NULL;
}

/* An operation takes a timeout only while it has a producer. */
static void hold_operation(Task *task)
{
    static const Producer producer = {on_stop, on_spool_change, describe};
    if (operation_has_ended(task->operation))
        return;
    task->operation->producer = &producer;
    task->operation->work = task;
}

static void work_in_catalog(void *data)
{
    Task *task = data;
    guint strays = task->strays->len;
    bool recorded = task->commit && task->commit->recorded;
    task_transact(task, task->stage->in_catalog);
    /* Files that a failed transaction meant to free are still in use. */
    if (task->error)
        g_ptr_array_set_size(task->strays, (int)strays);
    /* If it is in doubt, only the journal at the next start can tell whether its files are stray.
     */
    if (task->error && task->commit && !store_is_in_doubt(clerk_store(task->clerk)))
        task->commit->recorded = recorded;
}

static void work_on_files(void *data)
{
    Task *task = data;
    task->stage->on_files(task, &task->error);
}

static void announce_change(Task *task, const char *event)
{
    const char *name = task->statement->name;
    g_autofree char *object = !name && task->table
                                  ? g_strjoin(".", task->table->database, task->table->name, NULL)
                                  : g_strjoin(".", task->database, name, NULL);
    task->committed = true;
    memo_forget(task->server->memo);
    task_audit(task, event, object);
}

static void on_stage_done(void *data)
{
    Task *task = data;
    const char *event = g_steal_pointer(&task->change);
    if (event && !task->error)
        announce_change(task, event);
    task->in_transaction = false;
    if (task->stop && !task->committed)
        operation_end(task->operation, task->stop);
    advance(task);
}

static void on_errand_done(void *data, json_t *reply, Batch *rows, const GError *error)
{
    Task *task = data;
    json_decref(task->reply);
    g_clear_pointer(&task->fetched, batch_free);
    task->reply = json_incref(reply);
    task->fetched = rows;
    task->error = error ? g_error_copy(error) : NULL;
    hold_operation(task);
    on_stage_done(task);
}

static bool send_errand(Task *task)
{
    Errand errand = {.database = task->session_database, .on_done = on_errand_done, .owner = task};
    task->stage->for_engine(task, &errand);
    g_autofree char *query = errand.query;
    g_autoptr(json_t) job = errand.job;
    g_autoptr(json_t) into = errand.into;
    /* The engine may take long, and other tables' files should not wait for it. */
    if ((query || job) && !errand.analysis_only)
        lease_narrow(task->lease, job, task->table ? task->table->location : NULL);
    if (query || job)
        run_begin_errand(task->server, task->operation, task_variables(task), task->text, &errand);
    return query || job;
}

static bool goes_on(const Task *task)
{
    return !task->error && !task->settled &&
           (task->committed || !operation_has_ended(task->operation));
}

/* Moves to the next stage that does work, into and out of included lists. False at the end. */
static bool step(Task *task)
{
    task->stage = task->stage ? task->stage + 1 : task->first_stage;
    for (;;) {
        const Stage *stage = task->stage;
        if (stage->in_catalog || stage->on_files || stage->on_loop || stage->for_engine ||
            stage->waits)
            return true;
        const Stage *included = stage->choose ? stage->choose(task) : stage->include;
        if (included) {
            g_assert(task->nesting < MAX_STAGE_NESTING);
            task->includers[task->nesting++] = stage;
            task->stage = included;
        } else if (stage->choose) {
            task->stage++;
        } else if (task->nesting) {
            task->stage = task->includers[--task->nesting] + 1;
        } else {
            return false;
        }
    }
}

static void on_strays_gone(void *task)
{
    task_finish(task);
}

static void conclude(Task *task)
{
    commit_end(task);
    writing_end(task);
    lease_release(task->lease);
    warehouse_discard(task->server->warehouse, task->strays, task->notices, on_strays_gone, task);
}

static void advance(Task *task)
{
    while (goes_on(task) && step(task)) {
        const Stage *stage = task->stage;
        if (stage->in_catalog) {
            task->in_transaction = true;
            clerk_run(task->clerk, work_in_catalog, on_stage_done, task);
            return;
        }
        if (stage->on_files) {
            background_run(task->server->table_files, work_on_files, on_stage_done, task);
            return;
        }
        if (stage->on_loop)
            stage->on_loop(task, &task->error);
        else if (stage->waits ? (task->waiting = stage->waits(task)) : send_errand(task))
            return;
    }
    conclude(task);
}

void stages_resume(void *data)
{
    Task *task = data;
    task->waiting = false;
    advance(task);
}

void stages_jump(Task *task, const Stage *stages)
{
    task->first_stage = stages;
    task->stage = NULL;
    task->nesting = 0;
}

void stages_start_over(Task *task)
{
    stages_jump(task, task->first_stage);
    lease_release(task->lease);
    task->lease = warehouse_lease(task->server->warehouse);
}

void stages_run(Task *task, const Stage *stages)
{
    task->first_stage = stages;
    task->lease = warehouse_lease(task->server->warehouse);
    task->strays = strays_new();
    hold_operation(task);
    run_apply_timeouts(task->server, task->operation, task_variables(task));
    advance(task);
}

void stages_note_change(Task *task, const char *event)
{
    task->change = event;
}

/* The head is blanked and not cut, so that an error has the line and column that the user sees. */
void stages_analyze_query(Task *task, Errand *errand)
{
    const char *query = task->text + task->statement->query_offset;
    GString *text = g_string_new(NULL);
    for (const char *at = task->text + text_mark_length(task->text); at < query;
         at = g_utf8_next_char(at))
        g_string_append_c(text, *at == '\n' ? *at : ' ');
    errand->query = g_string_free(g_string_append(text, query), FALSE);
    errand->analysis_only = true;
}

void stages_analyze_insert(Task *task, Errand *errand)
{
    stages_analyze_query(task, errand);
    errand->into = json_pack("{ss so}", "kind", "insert", "table", table_to_json(task->table));
}
