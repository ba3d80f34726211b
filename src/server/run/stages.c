#include "server/run/stages.h"

#include <inttypes.h>

#include "server/core/audit.h"
#include "server/core/tuning.h"
#include "store/clerk.h"
#include "warehouse/commit.h"

#define MAX_NESTING 6

#define BIT(phase) (1U << (phase))
#define ANY_STAGE                                                                                  \
    (BIT(TASK_ON_LOOP) | BIT(TASK_IN_TRANSACTION) | BIT(TASK_ON_THREAD) | BIT(TASK_WAITING))

/* Nothing executes that has not just been through the queue. */
static const unsigned successors[TASK_PHASE_COUNT] = {
    [TASK_NEW] = ANY_STAGE | BIT(TASK_CLEANING),
    [TASK_ON_LOOP] = ANY_STAGE | BIT(TASK_ANALYZING) | BIT(TASK_CLEANING),
    [TASK_IN_TRANSACTION] = ANY_STAGE | BIT(TASK_CLEANING),
    [TASK_ON_THREAD] = ANY_STAGE | BIT(TASK_CLEANING),
    [TASK_WAITING] = ANY_STAGE | BIT(TASK_CLEANING),
    [TASK_ANALYZING] = ANY_STAGE | BIT(TASK_QUEUED) | BIT(TASK_CLEANING),
    [TASK_QUEUED] = BIT(TASK_EXECUTING) | BIT(TASK_CLEANING),
    [TASK_EXECUTING] = ANY_STAGE | BIT(TASK_CLEANING),
    [TASK_CLEANING] = BIT(TASK_ENDED),
};

struct Course {
    TaskPhase phase;
    const Stage *pending; /* it has begun, and will report to the loop later */
    GThread *loop_thread;

    const Stage *first;
    const Stage *next;
    const Stage *returns[MAX_NESTING]; /* where each included list leads back to */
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
    g_assert(!task->job && !task->stage_state);
    g_assert((task->admission != NULL) == (phase == TASK_QUEUED || phase == TASK_EXECUTING));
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

static json_t *describe(void *task)
{
    return pending_stage(task)->describe ? pending_stage(task)->describe(task) : NULL;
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
    task_audit(task, event, object);
}

void stages_resume(void *data)
{
    Task *task = data;
    Course *course = task->course;
    const Stage *stage = g_steal_pointer(&course->pending);
    g_assert(stage);
    if (task->job)
        job_cancel(g_steal_pointer(&task->job), task->error ? task->error->message : NULL);
    if (stage->leave)
        stage->leave(task);
    g_clear_pointer(&task->stage_state, g_free);
    const char *event = g_steal_pointer(&course->change);
    if (event && !task->error)
        announce_change(task, event);
    g_autoptr(GError) stop = g_steal_pointer(&course->stop);
    if (stop && !course->committed)
        operation_end(task->operation, stop);
    advance(task);
}

static void include(Course *course, const Stage *stages)
{
    if (!stages)
        return;
    g_assert(course->nesting < MAX_NESTING);
    course->returns[course->nesting++] = course->next;
    course->next = stages;
}

static void take_errand(Task *task, const Stage *stage)
{
    errand_clear(&task->errand);
    task->errand.database = task->session_database;
    stage->for_engine(task, &task->errand);
    const Stage *stages = errand_stages(&task->errand);
    if (stages) {
        g_clear_pointer(&task->reply, job_reply_unref);
        g_clear_pointer(&task->fetched, batch_free);
    }
    include(task->course, stages);
}

static bool begin_wait(Task *task, const Stage *stage)
{
    task->stage_state = g_malloc0(stage->state_size);
    if (stage->waits(task))
        return true;
    g_clear_pointer(&task->stage_state, g_free);
    task->course->pending = NULL;
    return false;
}

static TaskPhase phase_of(const Stage *stage)
{
    if (stage->on_loop || stage->for_engine)
        return TASK_ON_LOOP;
    if (stage->waits)
        return stage->phase;
    return stage->in_catalog ? TASK_IN_TRANSACTION : TASK_ON_THREAD;
}

/* The one place where a stage starts. False if it is over already; if true, the task may be gone.
 */
static bool start_stage(Task *task, const Stage *stage)
{
    enter(task, phase_of(stage));
    if (stage->on_loop) {
        stage->on_loop(task, &task->error);
        return false;
    }
    if (stage->for_engine) {
        take_errand(task, stage);
        return false;
    }
    task->course->pending = stage;
    if (stage->waits)
        return begin_wait(task, stage);
    if (stage->in_catalog)
        clerk_run(task->clerk, work_in_catalog, stages_resume, task);
    else if (stage->on_clerk)
        clerk_run(task->clerk, work_off_loop, stages_resume, task);
    else
        background_run(stage->on_files ? task->server->table_files : stage->threads(task),
                       work_off_loop, stages_resume, task);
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
    for (;;) {
        const Stage *stage = course->next++;
        if (does_work(stage))
            return stage;
        if (stage->choose || stage->include)
            include(course, stage->choose ? stage->choose(task) : stage->include);
        else if (course->nesting)
            course->next = course->returns[--course->nesting];
        else
            return NULL;
    }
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
    course->next = stages;
    course->nesting = 0;
}

void stages_start_over(Task *task)
{
    stages_jump(task, task->course->first);
    lease_release(task->lease);
    task->lease = warehouse_lease(task->server->warehouse);
}

/* An operation takes a timeout only while it has a producer. */
static void hold_operation(Task *task)
{
    static const Producer producer = {on_stop, on_spool_change, describe};
    task->operation->producer = &producer;
    task->operation->work = task;
}

static void apply_timeouts(const Task *task)
{
    for (const char *const *name = tuning_timeouts; *name; name++) {
        const char *value = variables_get(task_variables(task), *name);
        if (value)
            operation_set_timeout(task->operation, task->server->loop, tuning_seconds(value));
    }
}

void stages_run(Task *task)
{
    const StatementType *type = task->type;
    task->course = g_new(Course, 1);
    *task->course = (Course){.phase = TASK_NEW,
                             .first = type->stages,
                             .next = type->stages,
                             .loop_thread = g_thread_self()};
    if (type->scope != SCOPE_CONTROL)
        hold_operation(task);
    if (type->scope == SCOPE_TABLES) {
        task->lease = warehouse_lease(task->server->warehouse);
        task->commit = commit_new(task->server->warehouse);
        apply_timeouts(task);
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
