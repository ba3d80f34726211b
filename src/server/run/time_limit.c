#include "server/run/time_limit.h"

#include <inttypes.h>

#include "base/error.h"
#include "server/core/tuning.h"
#include "server/run/admission.h"

/* So that one which is paused just short of its limit does not keep the loop awake. */
#define MIN_RECHECK_MS 50

struct TimeLimit {
    Task *task;
    int64_t seconds;
    struct event *timer;
};

/* The timer is set for the soonest that the limit could be reached. */
static void review(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    TimeLimit *limit = data;
    Query *query = admission_query(limit->task);
    query_update_times(query, g_get_monotonic_time());
    int64_t left_ms = limit->seconds * 1000 - query->metrics[METRIC_EXECUTION_MS];
    if (left_ms > 0) {
        struct timeval delay = timeval_from_us(MAX(left_ms, MIN_RECHECK_MS) * 1000);
        evtimer_add(limit->timer, &delay);
        return;
    }
    g_autoptr(GError) error = NULL;
    error_set(&error, ERR_TIMEOUT,
              "Query timed out after %" PRId64 " seconds of running, its EXEC_TIME_LIMIT_S",
              limit->seconds);
    stages_stop(limit->task, error);
}

TimeLimit *time_limit_new(Task *task)
{
    const char *value = variables_get(task_variables(task), RUNNING_LIMIT_SETTING);
    int64_t seconds = value ? tuning_seconds(value) : 0;
    if (seconds <= 0)
        return NULL;
    TimeLimit *limit = g_new(TimeLimit, 1);
    *limit =
        (TimeLimit){task, MIN(seconds, INT32_MAX), evtimer_new(task->server->loop, review, limit)};
    evtimer_add(limit->timer, &(struct timeval){.tv_sec = limit->seconds});
    return limit;
}

void time_limit_free(TimeLimit *limit)
{
    event_free(limit->timer);
    g_free(limit);
}
