#include "server/run/time_limit.h"

#include <inttypes.h>

#include "base/error.h"
#include "server/core/tuning.h"
#include "server/run/admission.h"

/* So that one which is paused just short of its limit does not keep the loop awake. */
#define MIN_RECHECK_MS 50

struct TimeLimit {
    Task *task;
    int64_t (*measure_ms)(const Task *task);
    const char *counted; /* completes "after so many seconds ..." */
    int64_t seconds;
    struct event *timer;
};

/* The timer is set for the soonest that the limit could be reached. */
static void review(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    TimeLimit *limit = data;
    int64_t left_ms = limit->seconds * 1000 - limit->measure_ms(limit->task);
    if (left_ms > 0) {
        struct timeval delay = timeval_from_us(MAX(left_ms, MIN_RECHECK_MS) * 1000);
        evtimer_add(limit->timer, &delay);
        return;
    }
    g_autoptr(GError) error = NULL;
    error_set(&error, ERR_TIMEOUT, "Query timed out after %" PRId64 " seconds %s", limit->seconds,
              limit->counted);
    stages_stop(limit->task, error);
}

static TimeLimit *start(TimeLimit kind, const char *setting)
{
    const char *value = variables_get(task_variables(kind.task), setting);
    kind.seconds = value ? MIN(tuning_seconds(value), INT32_MAX) : 0;
    if (kind.seconds <= 0)
        return NULL;
    TimeLimit *limit = g_memdup2(&kind, sizeof kind);
    limit->timer = evtimer_new(kind.task->server->loop, review, limit);
    evtimer_add(limit->timer, &(struct timeval){.tv_sec = limit->seconds});
    return limit;
}

static int64_t running_ms(const Task *task)
{
    Query *query = admission_query(task);
    query_update_times(query, g_get_monotonic_time());
    return query->metrics[METRIC_EXECUTION_MS];
}

TimeLimit *time_limit_on_running(Task *task)
{
    return start((TimeLimit){task, running_ms, .counted = "of running, its EXEC_TIME_LIMIT_S"},
                 RUNNING_LIMIT_SETTING);
}

static int64_t idle_ms(const Task *task)
{
    const Operation *operation = task->operation;
    return operation->watchers ? 0 : (g_get_monotonic_time() - operation->asked_at) / 1000;
}

TimeLimit *time_limit_on_idleness(Task *task)
{
    return start((TimeLimit){task, idle_ms, .counted = "of client inactivity, its QUERY_TIMEOUT_S"},
                 IDLE_QUERY_SETTING);
}

void time_limit_free(TimeLimit *limit)
{
    event_free(limit->timer);
    g_free(limit);
}
