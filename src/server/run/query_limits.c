#include "server/run/query_limits.h"

#include "base/error.h"
#include "base/units.h"
#include "server/core/tuning.h"
#include "server/run/admission.h"

#define CHECK_EVERY_US 100000
#define NO_BOUND INT64_MAX

static int64_t read_size(const char *value)
{
    int64_t bytes = tuning_bytes(value);
    return bytes > 0 ? bytes : NO_BOUND;
}

/* Here 0 is a limit: nothing may spill. */
static int64_t read_scratch_size(const char *value)
{
    int64_t bytes = tuning_bytes(value);
    return bytes >= 0 ? bytes : NO_BOUND;
}

static int64_t read_time(const char *value)
{
    int64_t seconds = tuning_seconds(value);
    return seconds > 0 && seconds < NO_BOUND / 1000 ? seconds * 1000 : NO_BOUND;
}

static int64_t read_rows(const char *value)
{
    int64_t rows = tuning_count(value);
    return rows > 0 ? rows : NO_BOUND;
}

static const struct {
    const char *setting;
    int64_t (*read)(const char *value);
    Metric metric;
    Unit unit;
} kinds[] = {
    {MEMORY_LIMIT_SETTING, read_size, METRIC_PEAK_MEMORY, UNIT_BYTES},
    {SCRATCH_LIMIT_SETTING, read_scratch_size, METRIC_SPILLED_BYTES, UNIT_BYTES},
    {SCAN_LIMIT_SETTING, read_size, METRIC_BYTES_READ, UNIT_BYTES},
    {CPU_LIMIT_SETTING, read_time, METRIC_CPU_MS, UNIT_TIME},
    {ROWS_LIMIT_SETTING, read_rows, METRIC_ROWS_RETURNED, UNIT_COUNT},
};

struct QueryLimits {
    Task *task;
    int64_t bounds[METRIC_COUNT];
    struct event *timer;
};

/* A run with no slot has the memory of its reader, and only a client's rows count as produced. */
static bool applies(const Task *task, Metric metric)
{
    /* By trying one limit after another, its user could measure the files that it read. */
    if (metric == METRIC_BYTES_READ)
        return !admission_query(task)->withholds_amounts;
    return metric == METRIC_ROWS_RETURNED
               ? task->errand.for_client
               : metric != METRIC_PEAK_MEMORY || !task->admission->is_light;
}

static bool check(const QueryLimits *limits, GError **error)
{
    const Query *query = admission_query(limits->task);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        Metric metric = kinds[i].metric;
        if (query->metrics[metric] <= limits->bounds[metric] || !applies(limits->task, metric))
            continue;
        g_autofree char *name = g_ascii_strup(kinds[i].setting, -1);
        g_autofree char *bound = units_format(kinds[i].unit, limits->bounds[metric]);
        return error_set(error, ERR_KILLED, "Query killed: %sit went past its %s of %s",
                         metric == METRIC_PEAK_MEMORY ? "Memory limit exceeded: " : "", name,
                         bound);
    }
    return true;
}

static void review(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    QueryLimits *limits = data;
    Task *task = limits->task;
    g_autoptr(GError) error = NULL;
    governor_sample(task->server->governor, &task->admission->governed);
    if (!check(limits, &error))
        stages_stop(task, error);
}

QueryLimits *query_limits_new(Task *task)
{
    QueryLimits limits = {.task = task};
    bool has_any = false;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        const char *value = variables_get(task_variables(task), kinds[i].setting);
        limits.bounds[kinds[i].metric] = value ? kinds[i].read(value) : NO_BOUND;
        has_any |= limits.bounds[kinds[i].metric] != NO_BOUND;
    }
    if (!has_any)
        return NULL;
    QueryLimits *made = g_memdup2(&limits, sizeof limits);
    made->timer = event_new(task->server->loop, -1, EV_PERSIST, review, made);
    return made;
}

void query_limits_free(QueryLimits *limits)
{
    event_free(limits->timer);
    g_free(limits);
}

/* The engine is told of the memory, so that it spills in time. */
void query_limits_begin(QueryLimits *limits)
{
    if (applies(limits->task, METRIC_PEAK_MEMORY))
        admission_lower_memory(limits->task, limits->bounds[METRIC_PEAK_MEMORY], "its MEM_LIMIT");
    event_add(limits->timer, &(struct timeval){.tv_usec = CHECK_EVERY_US});
}

void query_limits_end(QueryLimits *limits)
{
    event_del(limits->timer);
    if (!limits->task->error)
        check(limits, &limits->task->error);
}
