#include "server/query/execute.h"

#include "base/error.h"
#include "server/audit.h"
#include "server/query/admission.h"
#include "server/query/views.h"

typedef struct {
    struct event *idle_timer;
} Executing;

static void on_idle(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    Task *task = data;
    g_autofree char *limit = units_format(UNIT_TIME, task->server->settings->result_idle_timeout);
    g_autoptr(GError) error = NULL;
    error_set(&error, ERR_TIMEOUT,
              "Query failed: its spool was full, and its client fetched nothing for the "
              "result_idle_timeout of %s",
              limit);
    admission_stop(task, error);
}

/* Holds the executor back while the spool has no room, and starts the wait for a fetch anew. */
static void on_spool_change(Task *task)
{
    Executing *executing = task->stage_state;
    Spool *spool = task->operation->spool;
    const char *limit = spool_limit_reached(spool);
    job_hold_rows(task->job, !spool_ask_for_room(spool));
    if (limit && !executing->idle_timer) {
        executing->idle_timer = evtimer_new(task->server->loop, on_idle, task);
        operation_log(task->operation, "Waiting for the client to fetch: the spool is at %s",
                      limit);
    }
    struct timeval delay = timeval_from_us(task->server->settings->result_idle_timeout * 1000);
    if (limit)
        evtimer_add(executing->idle_timer, &delay);
    else if (executing->idle_timer)
        evtimer_del(executing->idle_timer);
}

static void keep_rows(Task *task, GBytes *packed)
{
    BatchReader *reader = batch_reader_new(packed, task->fetched);
    if (reader)
        batch_reader_take(reader, task->fetched, G_MAXINT);
    g_clear_pointer(&reader, batch_reader_free);
}

static void on_rows(void *data, GBytes *packed)
{
    Task *task = data;
    if (task->fetched) {
        keep_rows(task, packed);
        return;
    }
    operation_add_rows(task->operation, packed);
    on_spool_change(task);
}

static void on_columns(void *data, const json_t *described)
{
    Operation *operation = ((Task *)data)->operation;
    GPtrArray *columns = operation_awaits_columns(operation) ? columns_from_json(described) : NULL;
    if (!columns)
        return;
    g_ptr_array_unref(operation->columns);
    operation->columns = columns;
    operation_set_state(operation, OPERATION_RUNNING);
}

static void on_executed(void *data, json_t *reply, const GError *error)
{
    Task *task = data;
    governor_sample(task->server->governor, &task->admission->governed);
    task->job = NULL;
    task->reply = json_incref(reply);
    if (error)
        admission_stop(task, error);
    else
        admission_finish(task);
}

/* A table has an entry for each of its scans, and gets one record. */
static void audit_reads(const Task *task, const json_t *tables)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < json_array_size(tables); i++) {
        const json_t *table = json_array_get(tables, i);
        char *object =
            g_strjoin(".", json_text_of(table, "database"), json_text_of(table, "name"), NULL);
        if (g_hash_table_add(seen, object))
            audit_record(task->server, task->session->user, "READ", object,
                         task->operation->query_id);
    }
}

static Job *start_job(Task *task, json_t *request)
{
    static const JobEvents events = {on_rows, on_executed, on_columns};
    Engine *engine = task->server->engine;
    const Admission *admission = task->admission;
    const Query *query = admission->governed.query;
    if (admission->system_only)
        return engine_start(engine, ROLE_READER, request, engine_cores(engine), &events, task);
    if (!admission->cluster)
        return engine_start(engine, ROLE_EXECUTOR, request, query->cores, &events, task);
    json_object_update_new(
        request, json_pack("{ss ss*}", "user", task->session->user, "pool", query->pool_path));
    return engine_start_remote(engine, admission->cluster, request, task->operation->query_id,
                               &events, task);
}

static bool begin(Task *task)
{
    const Admission *admission = task->admission;
    const Allowance *allowance = &admission->allowance;
    g_autoptr(json_t) request = g_steal_pointer(&task->reply);
    json_object_set_new(request, "memory_limit", json_integer(allowance->memory));
    json_object_set_new(request, "memory_limit_name", json_string(allowance->memory_name));
    json_object_set_new(request, "spill_limit", json_integer(allowance->spill));
    /* OPTIMIZE shows no time, and must write back each instant as it was. */
    if (!json_text_is(json_object_get(request, "write"), "kind", "optimize"))
        json_object_set_new(request, "time_zone", json_string(zone_name(task->zone)));
    const json_t *tables = json_object_get(request, "tables");
    for (size_t i = 0; i < json_array_size(tables); i++) {
        json_t *table = json_array_get(tables, i);
        if (json_flag_of(table, "live"))
            json_object_set_new(table, "rows",
                                views_live_rows(task->server->governor, json_text_of(table, "name"),
                                                json_text_of(table, "owner")));
    }
    if (!admission->system_only)
        audit_reads(task, tables);
    task->job = start_job(task, request);
    operation_set_state(task->operation, OPERATION_RUNNING);
    return true;
}

static void leave(Task *task)
{
    g_clear_pointer(&((Executing *)task->stage_state)->idle_timer, event_free);
}

const Stage execute_stage[] = {
    {.waits = begin,
     .phase = TASK_EXECUTING,
     .state_size = sizeof(Executing),
     .stop = admission_stop,
     .on_spool_change = on_spool_change,
     .describe = views_progress,
     .leave = leave},
    {0},
};
