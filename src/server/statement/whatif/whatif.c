#include "server/statement/whatif/whatif.h"

#include "base/error.h"
#include "base/priority.h"
#include "server/core/history.h"
#include "server/run/governor.h"
#include "server/statement/whatif/answer.h"
#include "store/clerk.h"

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

static bool begin(Task *task, GError **error)
{
    Server *server = task->server;
    Study *study = task->state;
    study->has_place = question_read(&task->statement->replay, g_get_real_time(), task->zone,
                                     &study->question, error) &&
                       take_place(server, error);
    if (!study->has_place)
        return false;
    study->task = task;
    study->state_dir = server->state_dir;
    study->capacity = *scheduler_capacity(governor_scheduler(server->governor));
    if (study->question.cores)
        study->capacity.cores = study->question.cores;
    study->history_written = history_flush(server->history);
    return true;
}

static bool find_plan(Task *task, GError **error)
{
    Study *study = task->state;
    GHashTable *plans = clerk_plans(task->clerk, error);
    if (!plans ||
        !subject_find(&study->subject, plans, task->statement->command.plan, task->host, error))
        return false;
    const GArray *goals = study->question.goals;
    for (guint i = 0; goals && i < goals->len; i++)
        if (!edit_find_pool(study->subject.effective, g_array_index(goals, Goal, i).pool, error))
            return false;
    return true;
}

static bool publish_columns(Task *task, GError **error G_GNUC_UNUSED)
{
    answer_declare_columns(task->state);
    task_publish_columns(task);
    return true;
}

static Background *threads(const Task *task)
{
    return task->server->whatif->threads;
}

static bool replay(Task *task, GError **error)
{
    static _Thread_local bool lowered;
    const Study *study = task->state;
    if (!lowered)
        priority_set(NICENESS, 0, task->server->whatif->idle_priority);
    lowered = true;
    g_async_queue_timeout_pop(study->history_written, HISTORY_PATIENCE_US);
    if (!study->cancelled)
        answer_work_out(study);
    return !*error;
}

static void stop_replay(Task *task, const GError *error)
{
    ((Study *)task->state)->cancelled = true;
    operation_end(task->operation, error);
}

static void end(Task *task)
{
    Study *study = task->state;
    if (study->has_place && task->server->whatif)
        task->server->whatif->studies--;
    g_clear_pointer(&study->question.goals, g_array_unref);
    g_clear_pointer(&study->history_written, g_async_queue_unref);
    subject_clear(&study->subject);
}

static const Stage stages[] = {
    {.on_loop = begin},
    {.on_clerk = find_plan},
    {.on_loop = publish_columns},
    {.on_thread = replay, .threads = threads, .stop = stop_replay},
    {0},
};

const StatementType whatif_statement = {
    .stages = stages,
    .scope = SCOPE_RECORDS,
    .admin_only = "replay query history",
    .state_size = sizeof(Study),
    .end = end,
};

void whatif_stop(Server *server)
{
    if (!server->whatif)
        return;
    background_free(server->whatif->threads);
    g_clear_pointer(&server->whatif, g_free);
}
