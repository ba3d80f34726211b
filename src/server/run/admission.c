#include "server/run/admission.h"

#include <string.h>

#include "base/log.h"
#include "server/core/history.h"
#include "server/core/tuning.h"
#include "server/run/accounts.h"
#include "server/run/profiles.h"
#include "server/run/turns.h"
#include "server/run/views.h"
#include "warehouse/warehouse.h"

G_STATIC_ASSERT(ENGINE_LOCAL == LOCAL_ENGINE && ENGINE_KINDS == MAX_ENGINES);

/* A statement that is no query is listed and recorded once it has lasted this long. */
#define NOTABLE_US 100000

Query *admission_query(const Task *task)
{
    return task->admission->governed.query;
}

/* Only a run on an engine has metrics. The threads of one that waits for its client are not at
 * work. */
static void add_job(const Task *task, bool count_threads, Usage *total)
{
    const Usage *usage = job_measure(task->job, count_threads);
    int64_t cpu_us = total->cpu_us + usage->cpu_us;
    if (stages_phase(task) == TASK_EXECUTING)
        *total = *usage;
    total->cpu_us = cpu_us;
    total->demand = usage->demand;
    total->shortfall = usage->shortfall;
    total->process_wait_us = usage->process_wait_us;
    if (task->operation->spool && spool_limit_reached(task->operation->spool))
        total->threads = 0;
}

static int64_t moved_outside_job(const Task *task, IoDirection direction)
{
    return task->admission->bytes_moved[direction] + pace_bytes(task->pace, direction);
}

/* A worker that has no slot is one of a few that all pools share, and so never waits on a rate. */
void admission_apply_ceilings(void *data)
{
    const Task *task = data;
    const Query *query = admission_query(task);
    for (IoDirection direction = 0; direction < IO_DIRECTIONS; direction++) {
        int64_t ceiling = query->ceilings[direction];
        int64_t room = MAX(ceiling - moved_outside_job(task, direction), 0);
        if (task->job)
            job_set_ceiling(task->job, direction, query_is_slotless(query) ? NO_CEILING : room);
        pace_set_ceiling(task->pace, direction, ceiling - task->admission->bytes_moved[direction]);
    }
}

void admission_count_spooled(Task *task, int64_t bytes)
{
    for (IoDirection direction = 0; direction < IO_DIRECTIONS; direction++)
        task->admission->bytes_moved[direction] += bytes;
}

static Usage sample(void *data, bool count_threads)
{
    const Task *task = data;
    TaskPhase phase = stages_phase(task);
    Usage usage = {.cpu_us = task->admission->jobs_cpu_us + pace_cpu_us(task->pace),
                   .demand = -1,
                   .threads = -1};
    if (task->job)
        add_job(task, count_threads, &usage);
    else if (count_threads && admission_query(task)->cores &&
             (phase == TASK_ON_THREAD || phase == TASK_IN_TRANSACTION))
        usage.demand = pace_wants_core(task->pace);
    for (IoDirection direction = 0; direction < IO_DIRECTIONS; direction++)
        usage.metrics[metric_of_io(direction)] += moved_outside_job(task, direction);
    return usage;
}

Job *admission_end_job(Task *task)
{
    governor_sample(task->server->governor, &task->admission->governed);
    const Usage *usage = job_measure(task->job, false);
    task->admission->jobs_cpu_us += usage->cpu_us;
    for (IoDirection direction = 0; direction < IO_DIRECTIONS; direction++)
        task->admission->bytes_moved[direction] += usage->metrics[metric_of_io(direction)];
    return g_steal_pointer(&task->job);
}

/* The calls on an operation are its pool's work too. */
static void update_operation(const Task *task)
{
    const Query *query = admission_query(task);
    task->operation->is_small = query_is_on_allowance(query, g_get_monotonic_time());
    task->operation->is_routed = true;
    plan_set_text(&task->operation->pool_path, query->pool_path);
}

static void set_limits(Admission *admission, Limits limits)
{
    g_free(admission->limits.memory_name);
    admission->limits = limits;
}

void admission_lower_memory(Task *task, int64_t bytes, const char *source)
{
    Limits limits = task->admission->limits;
    if (bytes >= limits.memory)
        return;
    g_autofree char *size = units_format(UNIT_BYTES, bytes);
    limits.memory = bytes;
    limits.memory_name = g_strdup_printf("the %s that %s gave it", size, source);
    set_limits(task->admission, limits);
}

static void start(void *data, Limits limits)
{
    Task *task = data;
    const Query *query = task->admission->governed.query;
    if (query->pool_path)
        operation_log(task->operation, "Running in pool %s", query->pool_path);
    else if (scheduler_plan(governor_scheduler(task->server->governor)))
        operation_log(task->operation, "Running unmanaged");
    update_operation(task);
    set_limits(task->admission, limits);
    stages_resume(task);
}

static void log_fate(const Task *task, const char *fate)
{
    log_info("Query %s of %s: %s", task->operation->query_id, task->session->user, fate);
}

/* A plan switch routes statements of every kind again, which is news only about a query. */
static void tell(void *data, const Decision *decision)
{
    Task *task = data;
    const Query *query = decision->query;
    update_operation(task);
    bool is_news = query->slots || query->moves;
    if (decision->kind == DECIDE_WAIT)
        operation_log(task->operation, "%s: %s", query->state == QUERY_PAUSED ? "Paused" : "Queued",
                      decision->text);
    else if (is_news)
        operation_log(task->operation, "%s", decision->text);
    if (decision->kind == DECIDE_TRIGGER)
        history_record(task->server->history, RECORD_TRIGGER_EVENT,
                       views_trigger_row(task, decision));
    if (decision->kind != DECIDE_MOVED)
        return;
    if (is_news)
        log_fate(task, decision->text);
    pace_set_pool(task->pace, query->pool_path);
    turns_follow_move(task);
}

static bool switches_plans(const Statement *statement)
{
    switch (statement->command.kind) {
    case CMD_ENABLE_PLAN:
    case CMD_ACTIVATE_PLAN:
    case CMD_DISABLE_PLAN:
    case CMD_REPLACE_PLAN:
    case CMD_ENABLE_MANAGEMENT:
    case CMD_DISABLE_MANAGEMENT:
        return !statement->explain;
    default:
        return false;
    }
}

static Allowance allowance_of(const Task *task)
{
    if (!task->statement)
        return ALLOWANCE_NONE;
    Allowance rescue = task->viewer->admin ? ALLOWANCE_URGENT : ALLOWANCE_SMALL;
    switch (task->statement->kind) {
    case STATEMENT_KILL_QUERY:
    case STATEMENT_KILL_USER:
    case STATEMENT_KILL_POOL:
    case STATEMENT_KILL_FINGERPRINT:
    case STATEMENT_KILL_SESSION:
    case STATEMENT_KILL_SESSIONS:
    case STATEMENT_MOVE_QUERY:
    case STATEMENT_APPLY:
    case STATEMENT_ROLLBACK:
        return rescue;
    case STATEMENT_PLAN:
        return switches_plans(task->statement) ? rescue : ALLOWANCE_SMALL;
    case STATEMENT_SET:
    case STATEMENT_RESET:
    case STATEMENT_USE:
    case STATEMENT_SHOW_PROFILE:
    case STATEMENT_EMPTY:
        return ALLOWANCE_SMALL;
    /* Only its analysis can tell whether it reads a table. */
    case STATEMENT_QUERY:
        return strlen(task->text) <= MAX_KEPT_BYTES ? ALLOWANCE_SMALL : ALLOWANCE_NONE;
    default:
        return ALLOWANCE_NONE;
    }
}

void admission_identify(Identity *identity, const Session *session, const Variables *variables)
{
    identity_init(identity, session->user, session->groups,
                  variables_get(variables, APPLICATION_VARIABLE),
                  variables_get(variables, POOL_VARIABLE));
}

/* The value of a SET may be a secret, and so may whatever follows its name by mistake. */
void admission_show_text(Task *task)
{
    bool is_set = task->statement && task->statement->kind == STATEMENT_SET;
    json_decref(task->admission->statement);
    task->admission->statement = json_string(is_set ? "SET" : task->kept.text);
}

void admission_describe(Task *task)
{
    admission_show_text(task);
    StatementKind kind = task->statement ? task->statement->kind : STATEMENT_EMPTY;
    task->admission->is_query = kind == STATEMENT_QUERY || kind == STATEMENT_WRITE;
    admission_query(task)->fingerprint =
        task->statement ? task->statement->fingerprint : NO_FINGERPRINT;
}

void admission_open(Task *task)
{
    static const GovernedEvents events = {sample, start,       stages_set_cores,
                                          tell,   stages_stop, admission_apply_ceilings};
    const Variables *variables = task_variables(task);
    Identity identity;
    admission_identify(&identity, task->session, variables);
    g_autofree char *application = route_unquote(variables_get(variables, APPLICATION_VARIABLE));
    task->admission = g_new(Admission, 1);
    *task->admission = (Admission){
        .application = redact_message(application, NULL),
        .submit_time = g_get_real_time(),
    };
    governed_init(&task->admission->governed, task->operation->query_id, identity, &events, task);
    admission_describe(task);
    admission_query(task)->allowance = allowance_of(task);
    admission_query(task)->has_reserve = task->operation->holder.has_reserve;
    governor_arrive(task->server->governor, &task->admission->governed);
    update_operation(task);
    task->pace = pace_new(identity.user);
    pace_set_pool(task->pace, admission_query(task)->pool_path);
}

bool admission_is_listed(const Task *task, int64_t now)
{
    const Query *query = admission_query(task);
    return query->slots || now - query->submitted_at >= NOTABLE_US;
}

void admission_record(Task *task)
{
    Admission *admission = task->admission;
    const Query *query = admission_query(task);
    if (admission->is_recorded)
        return;
    admission->is_recorded = true;
    bool was_refused = query->state == QUERY_KILLED || query->state == QUERY_REJECTED;
    if (was_refused)
        log_fate(task, query->end_reason);
    if (!admission->is_query && !was_refused && !admission_is_listed(task, query->state_since))
        return;
    json_t *row = views_history_row(task);
    accounts_record_pools(task, row);
    profiles_record(task, row);
    history_record(task->server->history, RECORD_QUERY, row);
}

void admission_close(Task *task, const GError *error)
{
    Admission *admission = task->admission;
    if (admission->end_time)
        return;
    admission->end_time = g_get_real_time();
    update_operation(task);
    governor_end(task->server->governor, &admission->governed, error);
    /* Work that was stopped can take long to wind up. */
    if (error)
        admission_record(task);
}

void admission_free(Task *task)
{
    Admission *admission = task->admission;
    /* A thread goes on from a kill to its next checkpoint. */
    governor_sample(task->server->governor, &admission->governed);
    g_clear_pointer(&task->pace, pace_free);
    query_unref(admission->governed.query);
    g_free(admission->application);
    json_decref(admission->statement);
    cluster_unref(admission->cluster);
    g_free(admission->limits.memory_name);
    g_clear_pointer(&task->admission, g_free);
}

/* The names of Hive's own engines stand for the default. */
static int engine_asked_for(const Task *task)
{
    const char *name = variables_get(task_variables(task), ENGINE_SETTING);
    int kind = name ? engine_kind_named(name) : -1;
    return kind < 0 ? engine_kind_named(task->server->settings->default_engine) : kind;
}

bool admission_begin_errand(Task *task, GError **error)
{
    Admission *admission = task->admission;
    Query *query = admission_query(task);
    admission->is_query |= !task->errand.analysis_only;
    admission->on_trial = admission->has_outgrown = false;
    g_clear_pointer(&admission->cluster, cluster_unref);
    query->engine = task->errand.may_be_remote ? engine_asked_for(task) : ENGINE_LOCAL;
    return query->engine == ENGINE_LOCAL ||
           (admission->cluster = engine_cluster(task->server->engine, error));
}

bool admission_begin_trial(Task *task, GError **error G_GNUC_UNUSED)
{
    task->admission->on_trial = true;
    governor_check_request(task->server->governor, &task->admission->governed);
    return true;
}

bool admission_outgrow(Task *task, GError **error G_GNUC_UNUSED)
{
    task->admission->has_outgrown = true;
    task->admission->on_trial = false;
    return true;
}

static void take_venue(Admission *admission, Venue venue)
{
    Query *query = admission->governed.query;
    if (!query->slots) {
        admission->analysis_us = g_get_monotonic_time() - query->submitted_at;
        admission->cpu_before_slot_us = query->cpu_us;
    }
    admission->is_light =
        (venue == VENUE_READER && !admission->has_outgrown) || admission->on_trial;
    if (venue != VENUE_CLUSTER) {
        g_clear_pointer(&admission->cluster, cluster_unref);
        query->engine = ENGINE_LOCAL;
    }
}

static void declare_columns(Task *task)
{
    if (!task->analysis || task->fetched || (task->errand.for_client && task->operation->columns))
        return;
    if (task->errand.for_client)
        task->operation->columns = columns_copy(task->analysis->columns);
    else if (task->analysis->columns->len)
        task->fetched = batch_new(task->analysis->columns);
}

static GPtrArray *known_locations(const Task *task)
{
    GPtrArray *locations = g_ptr_array_new();
    if (task->table && task->table->location)
        g_ptr_array_add(locations, task->table->location);
    for (guint i = 0; task->analysis && i < task->analysis->scans->len; i++) {
        const ScanSpec *scan = task->analysis->scans->pdata[i];
        if (scan->source == SCAN_FILES)
            g_ptr_array_add(locations, scan->table->location);
    }
    for (guint i = 0; task->analysis && i < task->analysis->writes->len; i++)
        g_ptr_array_add(locations,
                        ((WriteSpec *)task->analysis->writes->pdata[i])->table->location);
    return locations;
}

bool admission_name_tables(const Task *task, GError **error)
{
    if (!task->lease || lease_is_narrowed(task->lease))
        return true;
    g_autoptr(GPtrArray) locations = known_locations(task);
    return lease_name(task->lease, locations) ||
           error_set(error, ERR_NOT_FOUND,
                     "A table was dropped while the statement was being prepared");
}

/* The engine may take long, and other tables' files should not wait for it. */
static void narrow_lease(const Task *task)
{
    g_autoptr(GPtrArray) locations = known_locations(task);
    lease_narrow(task->lease, locations);
}

/* Its requested pool is not checked, as the SYS views tell what is wrong with that. */
static void go_without_slot(Task *task)
{
    Admission *admission = task->admission;
    set_limits(
        admission,
        (Limits){.memory = engine_reserved_memory(task->server->engine),
                 .memory_name = g_strdup("a query on SYS views may have"),
                 .spill =
                     scheduler_capacity(governor_scheduler(task->server->governor))->spill_limit});
    admission->is_query = admission->on_trial || admission_query(task)->slots > 0;
}

static bool wait_for_slot(Task *task)
{
    Admission *admission = task->admission;
    take_venue(admission, task->analysis ? task->analysis->venue : VENUE_EXECUTOR);
    narrow_lease(task);
    declare_columns(task);
    operation_set_state(task->operation, OPERATION_WAITING);
    if (admission->is_light) {
        go_without_slot(task);
        return false;
    }
    operation_log(task->operation, "Query ID: %s", task->operation->query_id);
    governor_submit(task->server->governor, &admission->governed);
    return true;
}

const Stage admission_wait[] = {{.waits = wait_for_slot, .phase = TASK_QUEUED}, {0}};
