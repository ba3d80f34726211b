#include "server/run/admission.h"

#include "base/log.h"
#include "base/text.h"
#include "server/core/history.h"
#include "server/core/tuning.h"
#include "server/run/views.h"
#include "warehouse/warehouse.h"

G_STATIC_ASSERT(ENGINE_LOCAL == LOCAL_ENGINE && ENGINE_KINDS == MAX_ENGINES);

static bool is_governed(const Task *task)
{
    return !task->admission->system_only && !task->errand.analysis_only;
}

static const Usage *sample(void *data, bool count_threads, bool *waits_for_client)
{
    const Task *task = data;
    const Spool *spool = task->operation->spool;
    *waits_for_client = spool && spool_limit_reached(spool);
    return task->job ? job_measure(task->job, count_threads) : NULL;
}

static void start(void *data, Limits limits)
{
    Task *task = data;
    const Query *query = task->admission->governed.query;
    if (query->pool_path)
        operation_log(task->operation, "Running in pool %s", query->pool_path);
    else if (scheduler_plan(governor_scheduler(task->server->governor)))
        operation_log(task->operation, "Running unmanaged");
    task->admission->limits = limits;
    stages_resume(task);
}

static bool set_cores(void *data, int cores)
{
    const Task *task = data;
    if (task->job)
        job_set_cores(task->job, cores);
    return task->job != NULL;
}

static void log_fate(const Task *task, const char *fate)
{
    log_info("Query %s of %s: %s", task->operation->query_id, task->session->user, fate);
}

static void tell(void *data, const Decision *decision)
{
    const Task *task = data;
    if (decision->kind == DECIDE_WAIT)
        operation_log(task->operation, "%s: %s",
                      decision->query->state == QUERY_PAUSED ? "Paused" : "Queued", decision->text);
    else
        operation_log(task->operation, "%s", decision->text);
    if (decision->kind == DECIDE_MOVED)
        log_fate(task, decision->text);
    if (decision->kind == DECIDE_TRIGGER)
        history_record(task->server->history, RECORD_TRIGGER_EVENT,
                       views_trigger_row(task, decision));
}

static void record(const Task *task, const GError *error)
{
    json_t **kept = task->errand.record;
    if (kept)
        g_clear_pointer(kept, json_decref);
    if (kept && !error)
        *kept = views_history_row(task);
    else if (is_governed(task))
        history_record(task->server->history, RECORD_QUERY, views_history_row(task));
}

static void admission_free(Admission *admission)
{
    query_unref(admission->governed.query);
    g_free(admission->application);
    g_free(admission->statement);
    cluster_unref(admission->cluster);
    g_free(admission->limits.memory_name);
    g_free(admission);
}

static void end(void *data, const GError *error)
{
    Task *task = data;
    QueryState state = task->admission->governed.query->state;
    if (error && (state == QUERY_KILLED || state == QUERY_REJECTED))
        log_fate(task, error->message);
    record(task, error);
    g_clear_pointer(&task->admission, admission_free);
    task->error = error ? g_error_copy(error) : NULL;
    stages_resume(task);
}

void admission_open(Task *task)
{
    static const GovernedEvents events = {sample, start, set_cores, tell, end};
    const Variables *variables = task_variables(task);
    const char *application = variables_get(variables, APPLICATION_VARIABLE);
    Identity identity;
    identity_init(&identity, task->session->user, task->session->groups, application,
                  variables_get(variables, POOL_VARIABLE));
    task->admission = g_new(Admission, 1);
    *task->admission = (Admission){
        .application = route_unquote(application),
        .statement = text_shorten(task->errand.for_client ? task->errand.query : task->text,
                                  MAX_RECORDED_STATEMENT),
        .submit_time = g_get_real_time(),
    };
    governed_init(&task->admission->governed, task->operation->query_id, identity, &events, task);
}

/* The names of Hive's own engines stand for the default. */
bool admission_choose_engine(Task *task, GError **error)
{
    Admission *admission = task->admission;
    const char *name = variables_get(task_variables(task), ENGINE_SETTING);
    int kind = name ? engine_kind_named(name) : -1;
    if (kind < 0)
        kind = engine_kind_named(task->server->settings->default_engine);
    admission->governed.query->engine = kind;
    return kind == ENGINE_LOCAL ||
           (admission->cluster = engine_cluster(task->server->engine, error));
}

static void take_venue(Admission *admission, Venue venue)
{
    Query *query = admission->governed.query;
    admission->analysis_us = g_get_monotonic_time() - query->submitted_at;
    admission->system_only = venue == VENUE_READER;
    if (venue != VENUE_CLUSTER) {
        g_clear_pointer(&admission->cluster, cluster_unref);
        query->engine = ENGINE_LOCAL;
    }
}

static void declare_columns(Task *task)
{
    if (!task->analysis)
        return;
    if (task->errand.for_client)
        task->operation->columns = columns_copy(task->analysis->columns);
    else if (task->analysis->columns->len)
        task->fetched = batch_new(task->analysis->columns);
}

/* The engine may take long, and other tables' files should not wait for it. */
static void narrow_lease(const Task *task)
{
    g_autoptr(GPtrArray) locations = g_ptr_array_new();
    if (task->table && task->table->location)
        g_ptr_array_add(locations, task->table->location);
    for (guint i = 0; task->analysis && i < task->analysis->scans->len; i++) {
        const ScanSpec *scan = task->analysis->scans->pdata[i];
        if (scan->source == SCAN_FILES)
            g_ptr_array_add(locations, scan->table->location);
    }
    lease_narrow(task->lease, locations);
}

static bool wait_for_slot(Task *task)
{
    Admission *admission = task->admission;
    take_venue(admission, task->analysis ? task->analysis->venue : VENUE_EXECUTOR);
    narrow_lease(task);
    declare_columns(task);
    operation_set_state(task->operation, OPERATION_WAITING);
    if (admission->system_only) {
        admission->limits = (Limits){.memory = engine_reserved_memory(task->server->engine),
                                     .memory_name = g_strdup("a query on SYS views may have")};
        return false;
    }
    operation_log(task->operation, "Query ID: %s", task->operation->query_id);
    governor_submit(task->server->governor, &admission->governed);
    return true;
}

const Stage admission_wait[] = {
    {.waits = wait_for_slot,
     .phase = TASK_QUEUED,
     .stop = admission_stop,
     .describe = views_progress},
    {0},
};

void admission_finish(Task *task)
{
    if (is_governed(task))
        governor_finish(task->server->governor, &task->admission->governed);
    else
        end(task, NULL);
}

void admission_stop(Task *task, const GError *error)
{
    governor_stop(task->server->governor, &task->admission->governed, error);
}
