#include "server/whatif/whatif.h"

#include "base/error.h"
#include "base/priority.h"
#include "server/clerk.h"
#include "server/history.h"
#include "server/query/governor.h"
#include "server/whatif/answer.h"

/* Two, so that a long search does not hold up every SIMULATE. */
#define THREADS 2
#define MAX_STUDIES 16
/* Queries come first: executors have 5. */
#define NICENESS 10

struct WhatIf {
    Background *threads;
    int studies;
    bool idle_priority;
};

static void conclude(void *data)
{
    Study *study = data;
    Task *task = study->task;
    if (task->server->whatif)
        task->server->whatif->studies--;
    g_clear_pointer(&task->operation->columns, g_ptr_array_unref);
    task_finish(task);
    g_clear_pointer(&study->question.goals, g_array_unref);
    subject_clear(&study->subject);
    g_free(study);
}

static void work(void *data)
{
    static _Thread_local bool lowered;
    const Study *study = data;
    if (!lowered)
        priority_set(NICENESS, 0, study->task->server->whatif->idle_priority);
    lowered = true;
    if (!study->cancelled)
        answer_work_out(study);
}

static void find_plan(void *data)
{
    Study *study = data;
    Task *task = study->task;
    GHashTable *plans = clerk_plans(task->clerk, &task->error);
    if (!plans || !subject_find(&study->subject, plans, task->statement->command.plan,
                                task->max_executors, &task->error))
        return;
    const GArray *goals = study->question.goals;
    for (guint i = 0; goals && i < goals->len && !task->error; i++)
        edit_find_pool(study->subject.effective, g_array_index(goals, Goal, i).pool, &task->error);
}

static void on_plan_found(void *data)
{
    Study *study = data;
    Task *task = study->task;
    if (task->error || study->cancelled || !task->server->whatif) {
        conclude(study);
        return;
    }
    /* The client gets its handle now, so that it can cancel. */
    answer_declare_columns(study);
    task->operation->columns = g_ptr_array_ref(task->columns);
    operation_set_state(task->operation, OPERATION_RUNNING);
    background_run(task->server->whatif->threads, work, conclude, study);
}

static void on_stop(void *data, const GError *error)
{
    Study *study = data;
    study->cancelled = true;
    operation_end(study->task->operation, error);
}

static void on_spool_change(void *data G_GNUC_UNUSED)
{
}

static json_t *describe(void *data G_GNUC_UNUSED)
{
    return NULL;
}

static bool take_place(Server *server, GError **error)
{
    if (!server->whatif) {
        server->whatif = g_new(WhatIf, 1);
        *server->whatif = (WhatIf){
            .threads = background_new(server->loop, THREADS),
            .idle_priority = g_str_equal(server->settings->executor_priority, "idle"),
        };
    }
    if (server->whatif->studies == MAX_STUDIES)
        return error_set(error, ERR_LIMIT,
                         "At most %d SIMULATE and ADVISE statements may be under way at once",
                         MAX_STUDIES);
    server->whatif->studies++;
    return true;
}

void whatif_carry_out(Task *task)
{
    static const Producer producer = {on_stop, on_spool_change, describe};
    Server *server = task->server;
    Question question = {0};
    if (!task_require_admin(task, "replay query history") ||
        !question_read(&task->statement->replay, g_get_real_time(), task->zone, &question,
                       &task->error) ||
        !take_place(server, &task->error)) {
        g_clear_pointer(&question.goals, g_array_unref);
        task_finish(task);
        return;
    }
    Study *study = g_new(Study, 1);
    *study = (Study){
        .task = task,
        .question = question,
        .capacity = *scheduler_capacity(governor_scheduler(server->governor)),
        .state_dir = server->state_dir,
    };
    if (question.cores)
        study->capacity.cores = question.cores;
    task->operation->producer = &producer;
    task->operation->work = study;
    /* The clerk works in order, so the queries that have just ended will be there to read. */
    history_flush(server->history);
    clerk_run(server->clerk, find_plan, on_plan_found, study);
}

void whatif_stop(Server *server)
{
    if (!server->whatif)
        return;
    background_free(server->whatif->threads);
    g_clear_pointer(&server->whatif, g_free);
}
