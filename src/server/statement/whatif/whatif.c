#include "server/statement/whatif/whatif.h"

#include "base/error.h"
#include "server/core/history.h"
#include "server/run/governor.h"
#include "server/statement/whatif/answer.h"
#include "store/plans.h"

/* Each holds its history in memory. */
#define MAX_STUDIES 16

static bool take_place(Server *server, GError **error)
{
    if (server->studies == MAX_STUDIES)
        return error_set(error, ERR_LIMIT,
                         "At most %d SIMULATE and ADVISE statements may be under way at once",
                         MAX_STUDIES);
    server->studies++;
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
    study->capacity = *scheduler_capacity(governor_scheduler(server->governor));
    if (study->question.cores)
        study->capacity.cores = study->question.cores;
    study->history_written = history_flush(server->history);
    return true;
}

static bool find_plan(Task *task, Store *store, GError **error)
{
    Study *study = task->state;
    g_autoptr(GHashTable) plans = store_read_plans(store);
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

static bool read_history(Task *task, Store *store, GError **error)
{
    Study *study = task->state;
    g_async_queue_timeout_pop(study->history_written, HISTORY_PATIENCE_US);
    return answer_read_history(study, store, error);
}

static bool replay(Task *task, GError **error)
{
    answer_work_out(task->state);
    return !*error;
}

static void end(Task *task)
{
    Study *study = task->state;
    if (study->has_place)
        task->server->studies--;
    g_clear_pointer(&study->question.goals, g_array_unref);
    g_clear_pointer(&study->history_written, g_async_queue_unref);
    g_clear_pointer(&study->workload, workload_free);
    subject_clear(&study->subject);
}

static const Stage stages[] = {
    {.on_loop = begin},           {.reads_catalog = find_plan},
    {.on_loop = publish_columns}, {.reads_catalog = read_history},
    {.on_thread = replay},        {0},
};

const StatementType whatif_statement = {
    .stages = stages,
    .scope = SCOPE_RECORDS,
    .admin_only = "replay query history",
    .state_size = sizeof(Study),
    .end = end,
};
