#include "server/query/run.h"

#include "base/error.h"
#include "base/text.h"
#include "server/access.h"
#include "server/audit.h"
#include "server/clock.h"
#include "server/history.h"
#include "server/query/governor.h"
#include "server/query/memo.h"
#include "server/query/views.h"
#include "server/tuning.h"

#define MAX_RECORDED_STATEMENT 16384
#define SESSION_ID_BYTES 6

G_STATIC_ASSERT(ENGINE_LOCAL == LOCAL_ENGINE && ENGINE_KINDS == MAX_ENGINES);

static void run_free(Run *run, const GError *error)
{
    if (run->job)
        job_cancel(run->job, error ? error->message : NULL);
    g_clear_pointer(&run->idle_timer, event_free);
    lease_release(run->lease);
    operation_unref(run->operation);
    query_unref(run->query);
    json_decref(run->analysis);
    json_decref(run->translation);
    json_decref(run->cluster);
    json_decref(run->reply);
    g_clear_pointer(&run->rows, batch_free);
    g_free(run->user);
    g_free(run->application);
    g_free(run->statement);
    g_free(run);
}

void run_conclude(Run *run, const GError *error)
{
    /* Before the owner goes on, which may wait for the deletion of files. */
    lease_narrow(run->lease, NULL, NULL);
    if (run->errand.record)
        g_clear_pointer(run->errand.record, json_decref);
    if (run->errand.record && !error)
        *run->errand.record = views_history_row(run);
    else if (!run->system_only && !run->errand.analysis_only)
        history_record(run->server->history, RECORD_QUERY, views_history_row(run));
    if (run->errand.on_done) {
        run->errand.on_done(run->errand.owner, run->reply, g_steal_pointer(&run->rows), error);
    } else {
        audit_if_denied(run->server, run->user, error, run->statement);
        operation_end(run->operation, error);
    }
    run_free(run, error);
}

QueryState run_state_for(const GError *error)
{
    ErrorCode code = error_code(error);
    return code == ERR_CANCELLED ? QUERY_CANCELLED
           : code == ERR_KILLED  ? QUERY_KILLED
                                 : QUERY_FAILED;
}

void run_stop(Run *run, const GError *error)
{
    governor_stop(run->server->governor, run, error);
}

static void on_idle(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    Run *run = data;
    g_autofree char *limit = units_format(UNIT_TIME, run->server->settings->result_idle_timeout);
    g_autoptr(GError) error = NULL;
    error_set(&error, ERR_TIMEOUT,
              "Query failed: its spool was full, and its client fetched nothing for the "
              "result_idle_timeout of %s",
              limit);
    run_stop(run, error);
}

/* Holds the executor back while the spool has no room, and starts the wait for a fetch anew. */
static void on_spool_change(void *data)
{
    Run *run = data;
    Spool *spool = run->operation->spool;
    const char *limit = spool_limit_reached(spool);
    if (run->job)
        job_hold_rows(run->job, !spool_ask_for_room(spool));
    if (limit && !run->idle_timer) {
        run->idle_timer = evtimer_new(run->server->loop, on_idle, run);
        operation_log(run->operation, "Waiting for the client to fetch: the spool is at %s", limit);
    }
    struct timeval delay = timeval_from_us(run->server->settings->result_idle_timeout * 1000);
    if (limit)
        evtimer_add(run->idle_timer, &delay);
    else if (run->idle_timer)
        evtimer_del(run->idle_timer);
}

static void keep_rows(Run *run, GBytes *packed)
{
    BatchReader *reader = batch_reader_new(packed, run->rows);
    if (reader)
        batch_reader_take(reader, run->rows, G_MAXINT);
    g_clear_pointer(&reader, batch_reader_free);
}

static void on_rows(void *data, GBytes *packed)
{
    Run *run = data;
    if (run->rows) {
        keep_rows(run, packed);
        return;
    }
    operation_add_rows(run->operation, packed);
    on_spool_change(run);
}

static void on_columns(void *data, const json_t *described)
{
    Operation *operation = ((Run *)data)->operation;
    GPtrArray *columns = operation_awaits_columns(operation) ? columns_from_json(described) : NULL;
    if (!columns)
        return;
    g_ptr_array_unref(operation->columns);
    operation->columns = columns;
    operation_set_state(operation, OPERATION_RUNNING);
}

static void on_executed(void *data, json_t *reply, const GError *error)
{
    Run *run = data;
    governor_sample(run);
    run->job = NULL;
    run->reply = json_incref(reply);
    if (error)
        run_stop(run, error);
    else if (run->system_only)
        run_conclude(run, NULL);
    else
        governor_finish(run->server->governor, run);
}

/* A table has an entry for each of its scans, and gets one record. */
static void audit_reads(const Run *run, const json_t *tables)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < json_array_size(tables); i++) {
        const json_t *table = json_array_get(tables, i);
        char *object =
            g_strjoin(".", json_text_of(table, "database"), json_text_of(table, "name"), NULL);
        if (g_hash_table_add(seen, object))
            audit_record(run->server, run->user, "READ", object, run->operation->query_id);
    }
}

static Job *start_job(Run *run, json_t *request)
{
    static const JobEvents events = {on_rows, on_executed, on_columns};
    Engine *engine = run->server->engine;
    if (run->system_only)
        return engine_start(engine, ROLE_READER, request, engine_cores(engine), &events, run);
    if (!run->cluster)
        return engine_start(engine, ROLE_EXECUTOR, request, run->query->cores, &events, run);
    json_object_update_new(request,
                           json_pack("{ss ss*}", "user", run->user, "pool", run->query->pool_path));
    return engine_start_remote(engine, run->cluster, request, run->operation->query_id, &events,
                               run);
}

void run_execute(Run *run, int64_t memory_limit, const char *limit_name, int64_t spill_limit)
{
    g_autoptr(json_t) request = g_steal_pointer(&run->translation);
    json_object_set_new(request, "memory_limit", json_integer(memory_limit));
    json_object_set_new(request, "memory_limit_name", json_string(limit_name));
    json_object_set_new(request, "spill_limit", json_integer(spill_limit));
    /* OPTIMIZE shows no time, and must write back each instant as it was. */
    if (!json_text_is(json_object_get(request, "write"), "kind", "optimize"))
        json_object_set_new(request, "time_zone", json_string(zone_name(run->zone)));
    const json_t *tables = json_object_get(request, "tables");
    for (size_t i = 0; i < json_array_size(tables); i++) {
        json_t *table = json_array_get(tables, i);
        if (json_flag_of(table, "live"))
            json_object_set_new(table, "rows",
                                views_live_rows(run->server->governor, json_text_of(table, "name"),
                                                json_text_of(table, "owner")));
    }
    if (!run->system_only)
        audit_reads(run, tables);
    run->job = start_job(run, request);
    operation_set_state(run->operation, OPERATION_RUNNING);
}

static void proceed(Run *run, json_t *translation)
{
    g_clear_pointer(&run->analysis, json_decref);
    run->analysis_us = g_get_monotonic_time() - run->query->submitted_at;
    if (!json_flag_of(translation, "remote")) {
        g_clear_pointer(&run->cluster, json_decref);
        run->query->engine = ENGINE_LOCAL;
    }
    if (run->errand.analysis_only) {
        run->reply = json_incref(translation);
        run_conclude(run, NULL);
        return;
    }
    run->translation = json_incref(translation);
    lease_narrow(run->lease, translation, NULL);
    run->system_only = json_flag_of(translation, "system_only");
    g_autoptr(GPtrArray) columns =
        run->cluster ? columns_new() : columns_from_json(json_object_get(translation, "columns"));
    if (!run->errand.on_done)
        run->operation->columns = g_steal_pointer(&columns);
    else if (columns)
        run->rows = batch_new(columns);
    operation_set_state(run->operation, OPERATION_WAITING);
    if (run->system_only)
        run_execute(run, engine_reserved_memory(run->server->engine),
                    "a query on SYS views may have", 0);
    else
        governor_submit(run->server->governor, run);
}

static void on_analyzed(void *data, json_t *translation, const GError *error)
{
    Run *run = data;
    run->job = NULL;
    if (error) {
        run_stop(run, error);
        return;
    }
    memo_keep(run->server->memo, run->memo_edition, run->analysis, translation);
    proceed(run, translation);
}

static void on_stop(void *run, const GError *error)
{
    run_stop(run, error);
}

static json_t *describe(void *data)
{
    const Run *run = data;
    return run->query->pool ? views_live_row(run, g_get_monotonic_time()) : NULL;
}

/* The memo's key is this request, so it must hold all that rights depend on besides the grants. */
static json_t *analysis_request(const Run *run, const Session *session, const Errand *errand)
{
    /* Hive's clock and Iceberg's count milliseconds. */
    json_int_t now = run->submit_time - run->submit_time % G_TIME_SPAN_MILLISECOND;
    g_autoptr(Viewer) viewer = access_viewer(session, run->server->settings);
    return json_pack("{ss ss ss sI ss sb so sO*}", "text", errand->query, "user", session->user,
                     "database", errand->database, "now", now, "time_zone", zone_name(run->zone),
                     "in_time_travel", errand->in_time_travel, "viewer", viewer_to_json(viewer),
                     "into", errand->into);
}

/* From the handle's name and never its secret. It is short enough for a double to hold. */
static int64_t session_id(const Session *session)
{
    int64_t id = 0;
    for (int i = 0; i < SESSION_ID_BYTES; i++)
        id = id << 8 | session->handle.guid[i];
    return id;
}

/* The names of Hive's own engines stand for the default. */
static bool choose_engine(Run *run, const Variables *variables, GError **error)
{
    const char *name = variables_get(variables, ENGINE_SETTING);
    int kind = name ? engine_kind_named(name) : -1;
    run->query->engine = kind < 0 ? engine_kind_named(run->server->settings->default_engine) : kind;
    if (run->query->engine == ENGINE_LOCAL)
        return true;
    run->cluster = engine_cluster(run->server->engine, error);
    if (run->cluster)
        json_object_set(run->analysis, "remote_catalog", json_object_get(run->cluster, "catalog"));
    return run->cluster != NULL;
}

void run_begin_errand(Server *server, Operation *operation, const Variables *variables,
                      const char *text, const Errand *errand)
{
    static const Producer producer = {on_stop, on_spool_change, describe};
    static const JobEvents events = {.on_done = on_analyzed};
    const Session *session = operation->session;
    const char *application = variables_get(variables, APPLICATION_VARIABLE);
    Identity identity;
    identity_init(&identity, session->user, session->groups, application,
                  variables_get(variables, POOL_VARIABLE));

    Run *run = g_new(Run, 1);
    *run = (Run){
        .server = server,
        .operation = operation_ref(operation),
        .query = query_new(identity, g_get_monotonic_time(), run),
        .user = g_strdup(session->user),
        .application = route_unquote(application),
        .statement = text_shorten(text, MAX_RECORDED_STATEMENT),
        .zone = clock_zone(variables, server->settings),
        .submit_time = g_get_real_time(),
        .session_id = session_id(session),
        .lease = warehouse_lease(server->warehouse),
        .errand = {.analysis_only = errand->analysis_only,
                   .record = errand->record,
                   .on_done = errand->on_done,
                   .owner = errand->owner},
    };
    operation->producer = &producer;
    operation->work = run;
    if (errand->job) {
        proceed(run, errand->job);
        return;
    }
    run->analysis = analysis_request(run, session, errand);
    g_autoptr(GError) error = NULL;
    if (!clock_check_query(variables, run->zone, &error) ||
        (errand->may_be_remote && !choose_engine(run, variables, &error))) {
        run_stop(run, error);
        return;
    }
    run->memo_edition = memo_edition(server->memo);
    g_autoptr(json_t) known = memo_find(server->memo, run->analysis);
    if (known)
        proceed(run, known);
    else
        run->job = engine_start(server->engine, ROLE_ANALYZER, run->analysis,
                                engine_cores(server->engine), &events, run);
}

void run_apply_timeouts(Server *server, Operation *operation, const Variables *variables)
{
    for (const char *const *name = tuning_timeouts; *name; name++) {
        const char *value = variables_get(variables, *name);
        if (value)
            operation_set_timeout(operation, server->loop, tuning_seconds(value));
    }
}

void run_begin(Server *server, Operation *operation, const Variables *variables, const char *text)
{
    Errand whole = {
        .query = (char *)text, .database = operation->session->database, .may_be_remote = true};
    run_begin_errand(server, operation, variables, text, &whole);
    run_apply_timeouts(server, operation, variables);
}
