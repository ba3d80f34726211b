#include "server/run/execute.h"

#include "base/error.h"
#include "server/core/audit.h"
#include "server/run/accounts.h"
#include "server/run/admission.h"
#include "server/run/operators.h"
#include "server/run/patron.h"
#include "server/run/supplier.h"
#include "server/run/views.h"
#include "warehouse/warehouse.h"

/* What a query on trial may use. */
#define TRIAL_CPU_US 100000
#define TRIAL_MEMORY (64 * MIB)
#define TRIAL_ROW_BYTES (64 * KIB)
#define TRIAL_WATCH_US 10000

typedef struct {
    /* A trial's rows are held back, so that nobody has seen any if it has to start again. */
    struct event *trial_watch;
    GPtrArray *held;
    int64_t held_bytes;

    struct event *idle_timer;
    bool gave_rows;
    Lease *lease; /* on the plain files that its veil shows */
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
    stages_fail(task, error);
}

/* Holds the executor back while the spool has no room, and starts the wait for a fetch anew. */
static void on_spool_change(Task *task)
{
    Executing *executing = task->stage_state;
    if (executing->held)
        return;
    Spool *spool = task->operation->spool;
    const char *limit = spool_limit_reached(spool);
    bool is_held = !spool_ask_for_room(spool);
    job_hold_rows(task->job, is_held);
    accounts_hold_rows(task, is_held);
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

static void pass_on_rows(Task *task, GBytes *packed)
{
    if (task->fetched)
        keep_rows(task, packed);
    else if (!task->errand.discards_rows)
        operation_add_rows(task->operation, packed);
}

static void on_rows(void *data, GBytes *packed)
{
    Task *task = data;
    Executing *executing = task->stage_state;
    if (executing->held) {
        g_ptr_array_add(executing->held, g_bytes_ref(packed));
        executing->held_bytes += (int64_t)g_bytes_get_size(packed);
        if (executing->held_bytes > TRIAL_ROW_BYTES)
            stages_resume(task);
        return;
    }
    executing->gave_rows = true;
    pass_on_rows(task, packed);
    if (task->fetched)
        return;
    if (task->operation->spool && spool_has_outgrown_memory(task->operation->spool))
        admission_count_spooled(task, (int64_t)g_bytes_get_size(packed));
    on_spool_change(task);
}

/* A trial that ends with neither a reply nor an error has outgrown its allowance. */
static void on_trial_watch(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    Task *task = data;
    const Usage *usage = job_measure(task->job, false);
    if (usage->cpu_us <= TRIAL_CPU_US && usage->memory_bytes <= TRIAL_MEMORY)
        return;
    /* If it has hardly run, the memory may be what the process kept from an earlier query. */
    task->analyzed->skips_trial |= usage->cpu_us > TRIAL_WATCH_US;
    stages_resume(task);
}

static void begin_trial(Task *task)
{
    Executing *executing = task->stage_state;
    executing->held = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    executing->trial_watch = event_new(task->server->loop, -1, EV_PERSIST, on_trial_watch, task);
    event_add(executing->trial_watch, &(struct timeval){.tv_usec = TRIAL_WATCH_US});
}

static void on_columns(void *data, const GPtrArray *columns)
{
    Operation *operation = ((Task *)data)->operation;
    if (!operation_awaits_columns(operation) || !columns->len)
        return;
    g_ptr_array_unref(operation->columns);
    operation->columns = columns_copy(columns);
    operation_set_state(operation, OPERATION_RUNNING);
}

static void on_executed(void *data, JobReply *reply, const GError *error)
{
    Task *task = data;
    admission_end_job(task);
    task->reply = job_reply_ref(reply);
    const GPtrArray *held = ((Executing *)task->stage_state)->held;
    for (guint i = 0; reply && held && i < held->len; i++)
        pass_on_rows(task, held->pdata[i]);
    /* The limits that it runs into in a reader are not those of its pool. */
    bool can_repeat = task->admission->is_light && !((Executing *)task->stage_state)->gave_rows;
    if (error &&
        !(can_repeat && (error_code(error) == ERR_KILLED || error_code(error) == ERR_LIMIT)))
        stages_fail(task, error);
    else
        stages_resume(task);
}

/* A table has an entry for each of its scans, and gets one record. */
static void audit_reads(const Task *task)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < task->analysis->scans->len; i++) {
        const Table *table = ((const ScanSpec *)task->analysis->scans->pdata[i])->table;
        char *object = g_strjoin(".", table->database, table->name, NULL);
        if (g_hash_table_add(seen, object))
            audit_kept(task->session, "READ", object, task->operation->query_id);
    }
}

static const JobEvents events = {on_rows, on_executed, on_columns, patron_of};

static Job *start_here(Task *task, const JobRequest *request)
{
    return engine_start(task->server->engine, request, admission_query(task)->cores, &events, task);
}

static Job *start_inspection(Task *task)
{
    return start_here(task, &(JobRequest){.kind = REQUEST_INSPECT,
                                          .time_zone = zone_name(task->zone),
                                          .inspect = task->errand.inspect});
}

static json_t *draw_veil(Task *task)
{
    g_autoptr(GPtrArray) locations = g_ptr_array_new();
    for (guint i = 0; i < task->analysis->scans->len; i++) {
        const ScanSpec *scan = task->analysis->scans->pdata[i];
        if (scan->source == SCAN_FILES && scan->table->format != FORMAT_ICEBERG)
            g_ptr_array_add(locations, scan->table->location);
    }
    if (locations->len)
        ((Executing *)task->stage_state)->lease = deliveries_admit_reader(
            warehouse_deliveries(task->server->warehouse), locations, &task->veil);
    return task->veil;
}

static Job *start_query(Task *task)
{
    const Analysis *analysis = task->analysis;
    /* OPTIMIZE shows no time, and must write back each instant as it was. */
    bool in_utc =
        analysis->writes->len && ((WriteSpec *)analysis->writes->pdata[0])->kind == WRITE_OPTIMIZE;
    JobRequest request = {
        .kind = REQUEST_EXECUTE,
        .time_zone = in_utc ? NULL : zone_name(task->zone),
        .execute = {analysis, task->admission->limits, task->errand.orders, supplier_new(task),
                    task->admission->is_light, admission_query(task)->pool_path, draw_veil(task)},
        .bulk = task->analyzed->bulk,
    };
    return start_here(task, &request);
}

static Job *start_on_cluster(Task *task)
{
    const Admission *admission = task->admission;
    JobRequest request = {
        .kind = REQUEST_FORWARD,
        .time_zone = zone_name(task->zone),
        .forward = {.analysis = task->analysis,
                    .user = task->session->user,
                    .pool = admission->governed.query->pool_path,
                    .is_examined = task->errand.discards_rows},
        .bulk = task->analyzed->bulk,
    };
    return engine_start_remote(task->server->engine, admission->cluster, request,
                               task->operation->query_id, &events, task);
}

static bool begin(Task *task)
{
    if (task->errand.inspect.location) {
        task->job = start_inspection(task);
    } else {
        if (!task->admission->is_light)
            audit_reads(task);
        task->job = task->admission->cluster ? start_on_cluster(task) : start_query(task);
        operators_follow_job(task);
    }
    if (task->admission->on_trial) {
        begin_trial(task);
        return true;
    }
    /* No later stage reads it, and it may be large. */
    if (task->errand.for_client && !task->admission->is_light)
        task_set_analysis(task, NULL);
    admission_apply_ceilings(task);
    operation_set_state(task->operation, OPERATION_RUNNING);
    return true;
}

static void leave(Task *task)
{
    Executing *executing = task->stage_state;
    g_clear_pointer(&executing->trial_watch, event_free);
    g_clear_pointer(&executing->held, g_ptr_array_unref);
    g_clear_pointer(&executing->idle_timer, event_free);
    g_clear_pointer(&executing->lease, lease_release);
}

const Stage execute_stage[] = {
    {.waits = begin,
     .phase = TASK_EXECUTING,
     .state_size = sizeof(Executing),
     .on_spool_change = on_spool_change,
     .leave = leave},
    {0},
};
