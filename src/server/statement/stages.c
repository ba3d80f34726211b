#include "server/statement/stages.h"

#include <inttypes.h>

#include "base/text.h"
#include "server/audit.h"
#include "server/query/memo.h"
#include "server/statement/writing.h"
#include "store/clerk.h"
#include "warehouse/commit.h"

#define MAX_NESTING 4

/* The kind of stage that a task is in, and so where its time goes. */
typedef enum {
    TASK_NEW,
    TASK_ON_LOOP,
    TASK_IN_TRANSACTION,
    TASK_ON_THREAD,
    TASK_WAITING,
    TASK_CLEANING,
    TASK_ENDED,
    TASK_PHASE_COUNT
} TaskPhase;

#define BIT(phase) (1U << (phase))
#define ANY_STAGE                                                                                  \
    (BIT(TASK_ON_LOOP) | BIT(TASK_IN_TRANSACTION) | BIT(TASK_ON_THREAD) | BIT(TASK_WAITING))

static const unsigned successors[TASK_PHASE_COUNT] = {
    [TASK_NEW] = ANY_STAGE | BIT(TASK_CLEANING),
    [TASK_ON_LOOP] = ANY_STAGE | BIT(TASK_CLEANING),
    [TASK_IN_TRANSACTION] = ANY_STAGE | BIT(TASK_CLEANING),
    [TASK_ON_THREAD] = ANY_STAGE | BIT(TASK_CLEANING),
    [TASK_WAITING] = ANY_STAGE | BIT(TASK_CLEANING),
    [TASK_CLEANING] = BIT(TASK_ENDED),
};

struct Course {
    TaskPhase phase;
    const Stage *pending; /* it has begun, and will report to the loop later */
    GThread *loop_thread;

    const Stage *first;
    const Stage *stage;
    const Stage *includers[MAX_NESTING];
    int nesting;

    const char *change; /* the audit's event, if the transaction under way commits */
    bool committed;
    GError *stop; /* one that came during that transaction */
};

static void advance(Task *task);

/* The one place where a task's phase changes. */
static void enter(Task *task, TaskPhase phase)
{
    Course *course = task->course;
    g_assert(successors[course->phase] & BIT(phase));
    g_assert(g_thread_self() == course->loop_thread);
    g_assert(!course->pending && !course->change && !course->stop);
    g_assert(!task->error || phase >= TASK_CLEANING);
    course->phase = phase;
}

static const Stage *pending_stage(const Task *task)
{
    static const Stage none = {0};
    return task->course->pending ? task->course->pending : &none;
}

/* A client that is told of a cancel must find nothing changed, so a transaction ends first. */
static void on_stop(void *data, const GError *error)
{
    Task *task = data;
    Course *course = task->course;
    if (pending_stage(task)->stop) {
        course->pending->stop(task, error);
        return;
    }
    if (course->committed)
        return;
    if (pending_stage(task)->in_catalog) {
        if (!course->stop)
            course->stop = g_error_copy(error);
        return;
    }
    operation_end(task->operation, error);
    if (pending_stage(task)->waits)
        stages_resume(task);
}

static void on_spool_change(void *task)
{
    if (pending_stage(task)->on_spool_change)
        pending_stage(task)->on_spool_change(task);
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

/* A failure of the store is the cause of any other, so it is the one that is reported. */
static void transact(Task *task, CatalogWork work)
{
    Store *store = clerk_store(task->clerk);
    g_autoptr(GError) refusal = NULL;
    store_begin(store);
    work(task, store, &refusal);
    if (store_end(store, &task->error))
        task->error = g_steal_pointer(&refusal);
}

static void work_in_catalog(void *data)
{
    Task *task = data;
    transact(task, task->course->pending->in_catalog);
    if (task->commit)
        commit_after_transaction(task->commit, clerk_store(task->clerk), task->error != NULL);
}

static void work_off_loop(void *data)
{
    Task *task = data;
    const Stage *stage = task->course->pending;
    StageWork work = stage->on_clerk   ? stage->on_clerk
                     : stage->on_files ? stage->on_files
                                       : stage->on_thread;
    work(task, &task->error);
}

static void announce_change(Task *task, const char *event)
{
    const char *name = task->statement->name;
    g_autofree char *object = !name && task->table
                                  ? g_strjoin(".", task->table->database, task->table->name, NULL)
                                  : g_strjoin(".", task->database, name, NULL);
    task->course->committed = true;
    memo_forget(task->server->memo);
    task_audit(task, event, object);
}

void stages_resume(void *data)
{
    Task *task = data;
    Course *course = task->course;
    const Stage *stage = g_steal_pointer(&course->pending);
    g_assert(stage);
    if (stage->leave)
        stage->leave(task);
    const char *event = g_steal_pointer(&course->change);
    if (event && !task->error)
        announce_change(task, event);
    g_autoptr(GError) stop = g_steal_pointer(&course->stop);
    if (stop && !course->committed)
        operation_end(task->operation, stop);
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
    stages_resume(task);
}

static bool send_errand(Task *task)
{
    Errand errand = {.database = task->session_database, .on_done = on_errand_done, .owner = task};
    task->course->pending->for_engine(task, &errand);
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

/* The one place where a stage starts. If it returns true, the task may be gone. */
static bool start_stage(Task *task, const Stage *stage)
{
    Course *course = task->course;
    if (stage->on_loop) {
        enter(task, TASK_ON_LOOP);
        stage->on_loop(task, &task->error);
        return false;
    }
    bool waits = stage->waits || stage->for_engine;
    enter(task, waits ? TASK_WAITING : stage->in_catalog ? TASK_IN_TRANSACTION : TASK_ON_THREAD);
    course->pending = stage;
    if (stage->in_catalog)
        clerk_run(task->clerk, work_in_catalog, stages_resume, task);
    else if (stage->on_clerk)
        clerk_run(task->clerk, work_off_loop, stages_resume, task);
    else if (!waits)
        background_run(stage->on_files ? task->server->table_files : stage->threads(task),
                       work_off_loop, stages_resume, task);
    else if (!(stage->waits ? stage->waits(task) : send_errand(task))) {
        course->pending = NULL;
        return false;
    }
    return true;
}

static bool goes_on(const Task *task)
{
    bool is_stoppable = task->type->scope != SCOPE_CONTROL && !task->course->committed;
    return !task->error && !task->settled &&
           !(is_stoppable && operation_has_ended(task->operation));
}

static bool does_work(const Stage *stage)
{
    return stage->in_catalog || stage->on_clerk || stage->on_files || stage->on_thread ||
           stage->on_loop || stage->for_engine || stage->waits;
}

/* Moves to the next stage that does work, into and out of included lists. NULL at the end. */
static const Stage *next_stage(Task *task)
{
    Course *course = task->course;
    course->stage = course->stage ? course->stage + 1 : course->first;
    while (!does_work(course->stage)) {
        const Stage *stage = course->stage;
        const Stage *included = stage->choose ? stage->choose(task) : stage->include;
        if (included) {
            g_assert(course->nesting < MAX_NESTING);
            course->includers[course->nesting++] = stage;
            course->stage = included;
        } else if (stage->choose) {
            course->stage++;
        } else if (course->nesting) {
            course->stage = course->includers[--course->nesting] + 1;
        } else {
            return NULL;
        }
    }
    return course->stage;
}

static void give_answer(Task *task)
{
    Operation *operation = task->operation;
    for (guint i = 0; i < task->notices->len; i++)
        operation_log(operation, "%s", (char *)task->notices->pdata[i]);
    if (task->modified_rows >= 0 && !task->error && !operation_has_ended(operation)) {
        operation->modified_rows = task->modified_rows;
        operation_log(operation, "Modified %" PRId64 " row(s)", task->modified_rows);
    }
    if (!operation->columns)
        operation->columns = g_steal_pointer(&task->columns);
    if (task->rows && batch_rows(task->rows)) {
        g_autoptr(GBytes) packed = batch_pack(task->rows);
        operation_add_rows(operation, packed);
    }
}

/* The one place where a task ends. */
static void finish(void *data)
{
    Task *task = data;
    enter(task, TASK_ENDED);
    give_answer(task);
    audit_if_denied(task->server, task->session->user, task->error, task->text);
    operation_end(task->operation, task->error);
    g_free(task->course);
    task_free(task);
}

static void clean_up(Task *task)
{
    enter(task, TASK_CLEANING);
    if (task->type->end)
        task->type->end(task);
    writing_end(task);
    g_clear_pointer(&task->lease, lease_release);
    if (task->commit)
        commit_end(g_steal_pointer(&task->commit), task->notices, finish, task);
    else
        finish(task);
}

static void advance(Task *task)
{
    for (const Stage *stage; goes_on(task) && (stage = next_stage(task));)
        if (start_stage(task, stage))
            return;
    clean_up(task);
}

void stages_jump(Task *task, const Stage *stages)
{
    Course *course = task->course;
    course->first = stages;
    course->stage = NULL;
    course->nesting = 0;
}

void stages_start_over(Task *task)
{
    stages_jump(task, task->course->first);
    lease_release(task->lease);
    task->lease = warehouse_lease(task->server->warehouse);
}

void stages_run(Task *task)
{
    const StatementType *type = task->type;
    task->course = g_new(Course, 1);
    *task->course = (Course){.first = type->stages, .loop_thread = g_thread_self()};
    if (type->scope != SCOPE_CONTROL)
        hold_operation(task);
    if (type->scope == SCOPE_TABLES) {
        task->lease = warehouse_lease(task->server->warehouse);
        task->commit = commit_new(task->server->warehouse);
        run_apply_timeouts(task->server, task->operation, task_variables(task));
    }
    if (type->admin_only)
        task_require_admin(task, type->admin_only);
    advance(task);
}

void stages_note_change(Task *task, const char *event)
{
    g_assert(task->course->phase == TASK_IN_TRANSACTION);
    task->course->change = event;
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
