#include "server/run/stages.h"

#include <inttypes.h>
#include <stdatomic.h>

#include "server/core/audit.h"
#include "server/core/history.h"
#include "server/core/openlineage/herald.h"
#include "server/core/tuning.h"
#include "server/run/accounts.h"
#include "server/run/admission.h"
#include "server/run/chore.h"
#include "server/run/discretion.h"
#include "server/run/impala_answer.h"
#include "server/run/query_limits.h"
#include "server/run/time_limit.h"
#include "server/run/turns.h"
#include "server/run/views.h"
#include "storage/headroom.h"
#include "store/clerk.h"
#include "warehouse/commit.h"

#define MAX_NESTING 8
/* What took less CPU than this to make is freed on the loop. */
#define SLIGHT_WORK_US 1000

#define BIT(phase) (1U << (phase))
#define ANY_STAGE                                                                                  \
    (BIT(TASK_ON_LOOP) | BIT(TASK_IN_TRANSACTION) | BIT(TASK_ON_THREAD) | BIT(TASK_WAITING))

/* Nothing executes that has not just been through the queue. */
static const unsigned successors[TASK_PHASE_COUNT] = {
    [TASK_NEW] = ANY_STAGE | BIT(TASK_CLEANING),
    [TASK_ON_LOOP] = ANY_STAGE | BIT(TASK_ANALYZING) | BIT(TASK_QUEUED) | BIT(TASK_CLEANING),
    [TASK_IN_TRANSACTION] = ANY_STAGE | BIT(TASK_CLEANING),
    [TASK_ON_THREAD] = ANY_STAGE | BIT(TASK_CLEANING),
    [TASK_WAITING] = ANY_STAGE | BIT(TASK_CLEANING),
    [TASK_ANALYZING] = ANY_STAGE | BIT(TASK_QUEUED) | BIT(TASK_CLEANING),
    [TASK_QUEUED] = BIT(TASK_EXECUTING) | BIT(TASK_CLEANING),
    [TASK_EXECUTING] = ANY_STAGE | BIT(TASK_CLEANING),
    [TASK_CLEANING] = BIT(TASK_ENDED),
};

/* How far a stage is that may commit. The clerk and a stop race for one that is due. */
typedef enum { WRITE_NONE, WRITE_DUE, WRITE_BEGUN, WRITE_CALLED_OFF } WriteProgress;

struct Course {
    TaskPhase phase;
    const Stage *pending; /* it has begun, and will report to the loop later */
    GThread *loop_thread;
    json_t *run_events; /* of the transaction that is open, or NULL */

    const Stage *first;
    const Stage *next;
    const Stage *returns[MAX_NESTING]; /* where each included list leads back to */
    int nesting;

    const char *change; /* the audit's event, if the transaction under way commits */
    _Atomic WriteProgress write;
    bool committed;
    GError *stop; /* the first cancel, timeout or kill */
    bool is_pressed;
    TimeLimit *time_limit;
    TimeLimit *idle_limit;
    QueryLimits *query_limits;
};

static void advance(Task *task);

/* The one place where a task's phase changes. */
static void enter(Task *task, TaskPhase phase)
{
    Course *course = task->course;
    g_assert(successors[course->phase] & BIT(phase));
    g_assert(g_thread_self() == course->loop_thread);
    g_assert(!course->pending && !course->change);
    g_assert(!task->error || phase >= TASK_CLEANING);
    g_assert(!task->job && !task->stage_state);
    g_assert(query_holds_executor(admission_query(task)) ==
             (phase == TASK_EXECUTING && !task->admission->is_light));
    course->phase = phase;
}

static const Stage *pending_stage(const Task *task)
{
    static const Stage none = {0};
    return task->course->pending ? task->course->pending : &none;
}

/* Stands for the next stage until the query has cores. */
static const Stage grant = {.waits_for = "its pool has had its share of the CPU"};

static bool is_on_thread(const Stage *stage)
{
    return stage->in_catalog || stage->on_clerk || stage->reads_catalog || stage->on_thread;
}

static void tell_client(Task *task, const GError *error)
{
    admission_close(task, error);
    operation_end(task->operation, error);
}

/* A client that hears of a stop must find nothing changed, so a write under way ends first. */
static void stop(Task *task, const GError *error)
{
    Course *course = task->course;
    const Stage *stage = course->pending;
    course->stop = g_error_copy(error);
    WriteProgress write = WRITE_DUE;
    atomic_compare_exchange_strong(&course->write, &write, WRITE_CALLED_OFF);
    if (write == WRITE_BEGUN)
        pace_hurry(task->pace);
    if (!stage || write == WRITE_BEGUN)
        return;
    if (!is_on_thread(stage)) {
        if (course->phase == TASK_WAITING)
            tell_client(task, error);
        stages_resume(task);
        return;
    }
    if (stage->stop)
        stage->stop(task, error);
    pace_stop(task->pace, error);
    tell_client(task, error);
}

bool stages_stop(void *data, const GError *error)
{
    Task *task = data;
    Course *course = task->course;
    if (course->stop || course->phase >= TASK_CLEANING)
        return false;
    if (course->committed && !query_has_ended(admission_query(task))) {
        stages_press(task);
        return false;
    }
    Governor *governor = task->server->governor;
    Query *outer = governor_enter(governor, admission_query(task));
    stop(task, error);
    governor_leave(governor, outer);
    return true;
}

static void on_stop(void *task, const GError *error)
{
    stages_stop(task, error);
}

void stages_set_cores(void *data, int cores)
{
    Task *task = data;
    if (task->job)
        job_set_cores(task->job, cores);
    pace_set_cores(task->pace, cores);
    if (cores && task->course->pending == &grant)
        stages_resume(task);
}

static void set_pressed(Task *task, bool is_pressed)
{
    if (task->course->is_pressed != is_pressed)
        (is_pressed ? pace_hold : pace_release)(task->pace);
    task->course->is_pressed = is_pressed;
}

void stages_press(Task *task)
{
    set_pressed(task, true);
    if (admission_query(task)->state == QUERY_WORKING)
        governor_work(task->server->governor, &task->admission->governed, WORK_PRESSING);
}

Sponsor *stages_sponsor(const Task *task)
{
    return chore_sponsor(task->server, &admission_query(task)->identity, ALLOWANCE_NONE);
}

TaskPhase stages_phase(const Task *task)
{
    return task->course->phase;
}

const char *stages_waits_for(const Task *task)
{
    const Query *query = admission_query(task);
    return query->state == QUERY_WORKING && !query->cores ? grant.waits_for
                                                          : pending_stage(task)->waits_for;
}

static void on_spool_change(void *task)
{
    if (pending_stage(task)->on_spool_change)
        pending_stage(task)->on_spool_change(task);
}

static json_t *describe(void *task)
{
    return views_progress(task);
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

static void work_in_catalog(Task *task)
{
    transact(task, task->course->pending->in_catalog);
    g_autoptr(json_t) events = g_steal_pointer(&task->course->run_events);
    for (size_t i = 0; !task->error && i < json_array_size(events); i++)
        herald_send(task->server->herald, json_array_get(events, i));
    if (task->commit)
        commit_after_transaction(task->commit, clerk_store(task->clerk), task->error != NULL);
}

static bool read_catalog(void *data, Store *store, GError **error)
{
    Task *task = data;
    return task->course->pending->reads_catalog(task, store, error);
}

/* The statements that free disk space or switch plans, and have to write in order to. */
static bool may_use_headroom(const Task *task)
{
    switch (task->statement ? task->statement->kind : STATEMENT_EMPTY) {
    case STATEMENT_DROP_DATABASE:
    case STATEMENT_DROP_TABLE:
    case STATEMENT_DROP_VIEW:
    case STATEMENT_DROP_PARTITIONS:
    case STATEMENT_TRUNCATE:
    case STATEMENT_EXPIRE:
    case STATEMENT_REMOVE_ORPHANS:
        return true;
    case STATEMENT_PLAN:
    case STATEMENT_APPLY:
    case STATEMENT_ROLLBACK:
        return task->viewer->admin;
    default:
        return false;
    }
}

static void do_work(Task *task, const Stage *stage)
{
    if (stage->in_catalog)
        work_in_catalog(task);
    else if (stage->reads_catalog)
        clerk_read(task->clerk, read_catalog, task, &task->error);
    else
        (stage->on_clerk ? stage->on_clerk : stage->on_thread)(task, &task->error);
}

bool stages_begin_commit(void *task)
{
    WriteProgress write = WRITE_DUE;
    atomic_compare_exchange_strong(&((Task *)task)->course->write, &write, WRITE_BEGUN);
    return write != WRITE_CALLED_OFF;
}

static void work_off_loop(void *data)
{
    Task *task = data;
    const Stage *stage = task->course->pending;
    if (!stage->commits && !stages_begin_commit(task))
        return;
    bool borrows = !stage->reads_catalog && may_use_headroom(task);
    if (borrows)
        headroom_lend(task->server->headroom);
    do_work(task, stage);
    if (pace_has_failed(&task->error) && task->table && !table_is_directory(task->table))
        g_prefix_error(&task->error, "%s.%s: ", task->table->database, task->table->name);
    if (borrows)
        headroom_reclaim(task->server->headroom);
}

static void announce_change(Task *task, const char *event)
{
    const char *name = task->statement->name;
    g_autofree char *object = !name && task->table ? table_label(task->table)
                                                   : g_strjoin(".", task->database, name, NULL);
    task->course->committed = true;
    task_audit(task, event, object);
}

static void end_stage(Task *task)
{
    Course *course = task->course;
    const Stage *stage = g_steal_pointer(&course->pending);
    g_assert(stage);
    if (task->job) {
        const GError *cause = course->stop ? course->stop : task->error;
        job_cancel(admission_end_job(task), cause ? cause->message : NULL);
    } else if (is_on_thread(stage)) {
        governor_sample(task->server->governor, &task->admission->governed);
    }
    if (course->query_limits && course->phase == TASK_EXECUTING)
        query_limits_end(course->query_limits);
    if (stage->leave)
        stage->leave(task);
    g_clear_pointer(&task->stage_state, g_free);
    const char *event = g_steal_pointer(&course->change);
    if (event && !task->error)
        announce_change(task, event);
    if (atomic_exchange(&course->write, WRITE_NONE) == WRITE_BEGUN && !task->error &&
        task->type->scope == SCOPE_CONTROL)
        course->committed = true;
    if (course->stop && course->committed && !query_has_ended(admission_query(task))) {
        g_clear_error(&course->stop);
        set_pressed(task, true);
    }
}

void stages_resume(void *data)
{
    Task *task = data;
    Governor *governor = task->server->governor;
    Query *outer = governor_enter(governor, admission_query(task));
    end_stage(task);
    advance(task);
    governor_leave(governor, outer);
}

void stages_fail(Task *task, const GError *error)
{
    task->error = g_error_copy(error);
    stages_resume(task);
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
    g_autoptr(Query) query = query_ref(admission_query(task));
    if (stage->waits(task)) {
        if (stage->phase == TASK_WAITING && query->owner && task->course->pending == stage)
            governor_rest(task->server->governor, query->owner);
        return true;
    }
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

static void begin_on_thread(Task *task, const Stage *stage)
{
    if (stage->in_catalog || stage->commits ||
        (stage->on_clerk && task->type->scope == SCOPE_CONTROL))
        task->course->write = WRITE_DUE;
    admission_apply_ceilings(task);
    governed_pace(&task->admission->governed, task->pace);
    pace_run(task->pace,
             stage->in_catalog || stage->on_clerk ? clerk_lane(task->clerk) : task->server->lane,
             work_off_loop, stages_resume, task);
}

/* The one place where a stage starts. False if it is over already; if true, the task may be gone.
 */
static bool start_stage(Task *task, const Stage *stage)
{
    enter(task, phase_of(stage));
    accounts_begin_stage(task, stage);
    if (stage->on_loop) {
        stage->on_loop(task, &task->error);
        return false;
    }
    if (stage->for_engine) {
        take_errand(task, stage);
        return false;
    }
    task->course->pending = stage;
    if (task->course->query_limits && task->course->phase == TASK_EXECUTING)
        query_limits_begin(task->course->query_limits);
    if (stage->waits)
        return begin_wait(task, stage);
    begin_on_thread(task, stage);
    return true;
}

static bool goes_on(const Task *task)
{
    return !task->error && !task->settled && !task->course->stop;
}

/* Tells the governor what the stage needs, which may stop the task. False if it has to wait. */
static bool ask_for_cores(Task *task, const Stage *stage)
{
    Course *course = task->course;
    Governor *governor = task->server->governor;
    Governed *governed = &task->admission->governed;
    TaskPhase phase = phase_of(stage);
    if (phase == TASK_EXECUTING && task->admission->is_light)
        governor_work(governor, governed, WORK_LIGHT);
    if (phase == TASK_QUEUED || phase == TASK_EXECUTING)
        return true;
    /* A change to the server takes effect in the order in which it was stored. */
    set_pressed(task, course->committed ? course->is_pressed || task->type->scope == SCOPE_CONTROL
                                        : turns_hold_up_others(task));
    governor_work(governor, governed, course->is_pressed ? WORK_PRESSING : WORK_ORDINARY);
    return governed->query->cores > 0;
}

static bool does_work(const Stage *stage)
{
    return stage->in_catalog || stage->on_clerk || stage->reads_catalog || stage->on_thread ||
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
        if (stage->repeats && !stage->repeats(task))
            continue;
        if (stage->repeats)
            course->next = stage;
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
    impala_answer_finish(task, task->course->committed);
    operation->first_notice = operation->log->len;
    for (guint i = 0; i < task->notices->len; i++)
        operation_log(operation, "%s", (char *)task->notices->pdata[i]);
    operation->end_of_notices = operation->log->len;
    if (task->modified_rows >= 0 && !task->error && !operation_has_ended(operation)) {
        operation->modified_rows = task->modified_rows;
        operation_log(operation, "Modified %" PRId64 " row(s)", task->modified_rows);
    }
    if (!operation->columns)
        operation->columns = g_steal_pointer(&task->columns);
    for (guint i = 0; i < task->packed->len; i++)
        operation_add_rows(operation, task->packed->pdata[i]);
    if (task->rows && batch_rows(task->rows)) {
        g_autoptr(GBytes) packed = batch_pack(task->rows);
        operation_add_rows(operation, packed);
    }
}

static void free_task(void *task)
{
    task_free(task);
}

static bool has_worked_much(const Task *task)
{
    return pace_cpu_us(task->pace) > SLIGHT_WORK_US;
}

static void retire(void *data)
{
    Task *task = data;
    admission_record(task);
    bool is_large = has_worked_much(task);
    g_autoptr(Sponsor) sponsor = is_large ? stages_sponsor(task) : NULL;
    admission_free(task);
    g_clear_error(&task->course->stop);
    g_free(task->course);
    task_detach(task);
    if (is_large)
        sponsor->run(sponsor, task->server->lane, free_task, NULL, task);
    else
        task_free(task);
}

/* The one place where a task ends. The client of a quick query does not wait for its record. */
static void finish(void *data)
{
    Task *task = data;
    enter(task, TASK_ENDED);
    give_answer(task);
    audit_if_denied(task->server, task->session->user, task->session->proxy, task->error,
                    &task->kept);
    tell_client(task, task->error);
    if (task->error || has_worked_much(task) || !admission_query(task)->slots)
        retire(task);
    else
        history_postpone(task->server->history, retire, task);
}

/* The slot goes back first, as the triggers' last look may yet stop the task. */
static void clean_up(Task *task)
{
    Course *course = task->course;
    if (!task->error && !course->stop)
        governor_rest(task->server->governor, &task->admission->governed);
    if (course->stop) {
        g_clear_error(&task->error);
        task->error = g_error_copy(course->stop);
    }
    discretion_screen_error(task);
    if (task->error)
        admission_close(task, task->error);
    enter(task, TASK_CLEANING);
    g_clear_pointer(&course->time_limit, time_limit_free);
    g_clear_pointer(&course->idle_limit, time_limit_free);
    g_clear_pointer(&course->query_limits, query_limits_free);
    if (task->type->end)
        task->type->end(task);
    g_clear_pointer(&task->lease, lease_release);
    if (task->commit)
        commit_end(task->commit, task->notices, finish, task);
    else
        finish(task);
}

static void advance(Task *task)
{
    for (const Stage *stage; goes_on(task) && (stage = next_stage(task));) {
        discretion_note(task);
        if (!task->course->committed && !admission_name_tables(task, &task->error))
            break;
        bool is_granted = ask_for_cores(task, stage);
        if (!goes_on(task))
            break;
        if (!is_granted) {
            task->course->next = stage;
            task->course->pending = &grant;
            return;
        }
        if (start_stage(task, stage))
            return;
    }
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

static void apply_limits(Task *task)
{
    const char *value = variables_get(task_variables(task), TIMEOUT_SETTING);
    if (value)
        operation_set_timeout(task->operation, task->server->loop, tuning_seconds(value));
    task->course->time_limit = time_limit_on_running(task);
    task->course->idle_limit = time_limit_on_idleness(task);
    task->course->query_limits = query_limits_new(task);
    /* A client's configuration has no statement of its own that could carry the notice. */
    const char *misspelt = variables_misspelt(task_variables(task));
    if (misspelt)
        task_notice(task, NEAR_MISS_NOTICE, misspelt, tuning_near_miss(misspelt));
}

static void take_up_type(Task *task)
{
    const StatementType *type = task->type;
    stages_jump(task, type->stages);
    if (type->scope == SCOPE_TABLES) {
        task->lease = warehouse_lease(task->server->warehouse);
        task->commit = commit_new(task->server->warehouse, stages_sponsor(task));
        apply_limits(task);
    }
    impala_answer_declare(task);
    task_hold_text(task);
    if (type->admin_only && !task->error)
        task_require_admin(task, type->admin_only);
}

void stages_run(Task *task)
{
    Governor *governor = task->server->governor;
    task->course = g_new(Course, 1);
    *task->course = (Course){.phase = TASK_NEW, .loop_thread = g_thread_self()};
    admission_open(task);
    Query *outer = governor_enter(governor, admission_query(task));
    hold_operation(task);
    take_up_type(task);
    advance(task);
    governor_leave(governor, outer);
}

void stages_become(Task *task, const StatementType *type, Statement *statement)
{
    g_assert(task->course->phase == TASK_ON_LOOP && !task->statement && !task->commit);
    if (task->type->end)
        task->type->end(task);
    g_free(task->state);
    task->state = g_malloc0(type->state_size);
    task->type = type;
    task->statement = statement;
    if (statement->database) {
        g_free(task->database);
        task->database = g_strdup(statement->database);
    }
    admission_describe(task);
    take_up_type(task);
}

void stages_note_change(Task *task, const char *event)
{
    g_assert(task->course->phase == TASK_IN_TRANSACTION || pending_stage(task)->commits);
    task->course->change = event;
}

void stages_note_run_event(Task *task, json_t *facts)
{
    Course *course = task->course;
    g_assert(course->phase == TASK_IN_TRANSACTION);
    course->run_events = course->run_events ? course->run_events : json_array();
    json_array_append_new(course->run_events, facts);
}
