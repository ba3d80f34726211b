#include "rig.h"

#include <math.h>

#define DRAFT "p"
#define SETTLE_MS 2000
#define MEASURE_MS 20000

Rig rig;

static void release_query(void *data)
{
    Query *query = data;
    g_string_free(job(query)->told, TRUE);
    g_free(job(query));
    query_unref(query);
}

void rig_begin(void)
{
    rig = (Rig){
        .capacity = {.cores = 4,
                     .can_pause = true,
                     .max_executors = 256,
                     .unmanaged_parallelism = 16,
                     .max_queued_queries = 1000,
                     .memory_limit = 1024 * GIB,
                     .spill_limit = 1024 * GIB},
        .now = INT64_C(1000) * G_USEC_PER_SEC,
        .queries = g_ptr_array_new_with_free_func(release_query),
    };
    rig.scheduler = scheduler_new(rig.capacity);
}

void rig_end(void)
{
    for (guint i = 0; i < rig.queries->len; i++)
        if (!query_has_ended(rig.queries->pdata[i]))
            stop(rig.queries->pdata[i], QUERY_CANCELLED);
    const GPtrArray *pools = scheduler_pools(rig.scheduler);
    for (guint i = 0; i < pools->len; i++) {
        const LivePool *pool = pools->pdata[i];
        ck_assert(!pool->running && !pool->queued && !pool->paused && !pool->memory_reserved);
    }
    ck_assert_int_eq(scheduler_next_tick(rig.scheduler), NEVER);
    scheduler_free(rig.scheduler);
    g_ptr_array_unref(rig.queries);
}

void take_decisions(void)
{
    for (Decision *decision; (decision = scheduler_next_decision(rig.scheduler));) {
        Job *subject = job(decision->query);
        subject->starts += decision->kind == DECIDE_START;
        subject->firings += decision->kind == DECIDE_TRIGGER;
        if (decision->text)
            g_string_append_printf(subject->told, "%s\n", decision->text);
        decision_free(decision);
    }
}

void apply_capacity(void)
{
    scheduler_set_capacity(rig.scheduler, rig.capacity, rig.now);
    take_decisions();
}

void draft(const char *script)
{
    if (!g_hash_table_contains(admin.plans, DRAFT))
        run("CREATE RESOURCE PLAN p; ALTER RESOURCE PLAN p UNSET DEFAULT POOL; DROP POOL "
            "p.default");
    run(script);
}

void draft_pool(const char *path, double fraction, int parallelism, const char *more_options)
{
    draft(format("CREATE POOL p.%s WITH ALLOC_FRACTION=%g, QUERY_PARALLELISM=%d%s%s;"
                 "CREATE APPLICATION MAPPING '%s' IN p TO %s",
                 path, fraction, parallelism, *more_options ? ", " : "", more_options, path, path));
}

void draft_trigger(const char *name, const char *rule, const char *scope)
{
    draft(format("CREATE TRIGGER p.%s WHEN %s", name, rule));
    if (scope)
        draft(format("ALTER TRIGGER p.%s ADD TO %s", name, scope));
}

void activate(const Plan *plan)
{
    g_autoptr(Plan) copy = plan ? plan_copy(plan, plan->name) : NULL;
    scheduler_activate(rig.scheduler, copy, rig.now);
    take_decisions();
}

void activate_draft(void)
{
    draft("ALTER RESOURCE PLAN p ENABLE");
    activate(plan_named(DRAFT));
    run("DROP RESOURCE PLAN p");
}

Query *submit_as(const char *user, const char *application, const char *requested_pool)
{
    Job *work = g_new(Job, 1);
    *work = (Job){.threads = rig.capacity.cores, .work_us = NEVER, .told = g_string_new(NULL)};
    Identity identity;
    identity_init(&identity, user, NULL, application, requested_pool);
    Query *query = query_new(identity, rig.now, work);
    query->engine = rig.engine;
    g_autofree char *id = g_strdup_printf("%u", rig.queries->len);
    query->timesheet = timesheet_new(id, rig.now);
    timesheet_begin(query->timesheet, (Activity){CAUSE_OTHER, true}, rig.now);
    query->fingerprint = rig.fingerprint;
    g_ptr_array_add(rig.queries, query);
    scheduler_submit(rig.scheduler, query, rig.now);
    take_decisions();
    return query;
}

Query *submit(const char *application)
{
    return submit_as("ann", application, NULL);
}

Job *job(const Query *query)
{
    return query->owner;
}

/* The threads of a stopped process cannot be counted. */
static void sample(Query *query)
{
    Job *work = job(query);
    work->reading.cpu_us = llround(work->cpu_us);
    work->reading.demand = query->cores ? work->threads : -1;
    work->reading.meters.core_wait_us = llround(work->core_wait_us);
    work->reading.has_core_wait = query->cores > 0;
    scheduler_sample(query, &work->reading, rig.now);
}

void finish(Query *query)
{
    sample(query);
    scheduler_finish(rig.scheduler, query, rig.now);
    take_decisions();
}

void stop(Query *query, QueryState state)
{
    scheduler_stop(rig.scheduler, query, state, "stopped by the test", rig.now);
    take_decisions();
}

void move(Query *query, const char *path)
{
    ck_assert(scheduler_move(rig.scheduler, query, path, "hand", rig.now, NULL));
    take_decisions();
}

static double busy_threads(const Query *query)
{
    return MIN(job(query)->threads, query->cores);
}

/*
 * Runs to `until`, or to when a query's work is done, and returns that query. Like the kernel, the
 * machine slows all threads alike when there are more of them than cores.
 */
static Query *run_machine(int64_t until)
{
    const GList *started = scheduler_started(rig.scheduler)->head;
    double threads = 0;
    for (const GList *link = started; link; link = link->next)
        threads += busy_threads(link->data);
    double speed = threads > rig.capacity.cores ? rig.capacity.cores / threads : 1;

    Query *done = NULL;
    double span_us = (double)(until - rig.now);
    for (const GList *link = started; link; link = link->next) {
        double rate = speed * busy_threads(link->data);
        double left_us = MAX((double)job(link->data)->work_us - job(link->data)->cpu_us, 0);
        if (rate > 0 && ceil(left_us / rate) <= span_us) {
            span_us = ceil(left_us / rate);
            done = link->data;
        }
    }
    for (const GList *link = started; link; link = link->next) {
        const Query *query = link->data;
        double used_us = span_us * speed * busy_threads(query);
        job(query)->cpu_us += used_us;
        job(query)->measured_us += used_us;
        job(query)->core_wait_us += query->cores ? span_us * job(query)->threads - used_us : 0;
    }
    rig.now += (int64_t)span_us;
    return done;
}

void tick_if_due(void)
{
    if (scheduler_next_tick(rig.scheduler) > rig.now)
        return;
    for (GList *link = scheduler_started(rig.scheduler)->head; link; link = link->next)
        sample(link->data);
    scheduler_tick(rig.scheduler, rig.now);
    take_decisions();
}

void pass_ms(int64_t milliseconds)
{
    int64_t end = rig.now + milliseconds * 1000;
    while (rig.now < end || scheduler_next_tick(rig.scheduler) <= end) {
        int64_t tick = MAX(scheduler_next_tick(rig.scheduler), rig.now);
        Query *done = run_machine(MIN(tick, end));
        if (done)
            finish(done);
        else
            tick_if_due();
    }
}

void measure_shares(void)
{
    pass_ms(SETTLE_MS);
    for (guint i = 0; i < rig.queries->len; i++)
        job(rig.queries->pdata[i])->measured_us = 0;
    pass_ms(MEASURE_MS);
}

double share_of(const Query *query)
{
    return job(query)->measured_us / (MEASURE_MS * 1000.0) / rig.capacity.cores;
}

const char *where(const Query *query)
{
    const char *state = query_state_names[query->state];
    if (query_has_ended(query))
        return state;
    return query->pool_path ? format("%s in %s", state, query->pool_path)
                            : format("%s unmanaged", state);
}

const char *wait_reason(const Query *query)
{
    ck_assert(query_is_waiting(query));
    return kept(scheduler_wait_reason(rig.scheduler, query));
}

const LivePool *live_pool(const char *path)
{
    const GPtrArray *pools = scheduler_pools(rig.scheduler);
    for (guint i = 0; i < pools->len; i++)
        if (g_strcmp0(((LivePool *)pools->pdata[i])->config->path, path) == 0)
            return pools->pdata[i];
    ck_abort_msg("there is no live pool %s", path);
    return NULL;
}
