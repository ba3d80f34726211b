/*
 * penstock-executor, which only penstockd starts:
 *
 *   penstock-executor ROLE low|idle THREADS SPILL_DIR STATE_DIR
 *                     [STORES METASTORE STAGING_DIR WAREHOUSE_DIR [DATA_DIR]...]
 *
 * Only a role that reads tables gets the rest. The first two are as stores_describe and
 * metastore_describe give them.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/log.h"
#include "base/priority.h"
#include "exec/process.h"
#include "exec/worker/analyze.h"
#include "exec/worker/builtin.h"
#include "exec/worker/execute.h"
#include "exec/worker/remote/kill.h"
#include "exec/worker/remote/remote.h"
#include "exec/worker/runtime/meter.h"
#include "exec/worker/runtime/sandbox.h"
#include "exec/worker/runtime/uplink.h"
#include "exec/worker/scan/iceberg/lookup.h"
#include "exec/worker/scan/orc/orc.h"
#include "exec/worker/scan/scanners.h"
#include "exec/worker/udf/zones.h"
#include "exec/worker/write/write.h"
#include "metastore/settings.h"
#include "storage/remote/tickets.h"
#include "storage/remote/work.h"

/* If the machine runs out of memory all the same, the kernel should take a query, not the server.
 */
#define EXECUTOR_OOM_SCORE "500"

enum { ARG_ROLE = 1, ARG_PRIORITY, ARG_THREADS, ARG_SPILL, ARG_STATE, ARG_PLACES };
enum { PLACE_STORES, PLACE_METASTORE, PLACE_STAGING, PLACE_WAREHOUSE, PLACE_DATA };

static void give_way(const char *priority)
{
    priority_lower_for_work(g_str_equal(priority, "idle"));
    g_file_set_contents_full("/proc/self/oom_score_adj", EXECUTOR_OOM_SCORE, -1,
                             G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

/* Kerberos needs no file here, and would fail on a krb5.conf that the sandbox hides. */
static void set_up_tickets(void)
{
    if (fcntl(PROCESS_TICKETS_FD, F_GETFD) >= 0)
        tickets_attach(PROCESS_TICKETS_FD);
    g_setenv("KRB5_CONFIG", "", TRUE);
}

/* Lets the sandbox open what the stores' settings name. */
static void set_up_stores(const char *description, bool keeps_cache)
{
    stores_configure(description);
    g_autoptr(Stores) stores = stores_current();
    if (!stores)
        return;
    sandbox_admit(stores->s3_credentials_file, false);
    sandbox_admit(stores->ca_file, false);
    if (keeps_cache && *stores->cache_dir) {
        g_mkdir_with_parents(stores->cache_dir, 0700);
        sandbox_admit(stores->cache_dir, true);
    }
}

/* A reader is an executor with no folders to read. */
static bool set_up_runner(Runner *runner, char **argv, GError **error)
{
    int threads = (int)g_ascii_strtoll(argv[ARG_THREADS], NULL, 10);
    /* On a full disk there is no folder, and only queries that need to spill fail. */
    mkdir(argv[ARG_SPILL], 0700);
    g_autofree char *spill_dir = realpath(argv[ARG_SPILL], NULL);
    if (!spill_dir)
        uplink_lack_spill_dir();
    char **places = argv + ARG_PLACES;
    bool reads_tables = *places != NULL;
    const char *staging_dir = reads_tables ? places[PLACE_STAGING] : NULL;
    char *const *readable = reads_tables ? places + PLACE_STAGING : places;
    runner->warehouse_dir = reads_tables ? places[PLACE_WAREHOUSE] : NULL;
    Storage *data_dirs = storage_new(reads_tables ? places + PLACE_DATA : places);
    runner->data_dirs = data_dirs;
    if (reads_tables) {
        set_up_stores(places[PLACE_STORES], true);
        metastore_configure(places[PLACE_METASTORE], data_dirs);
        orc_prepare_module();
    }
    meter_open(spill_dir ? spill_dir : argv[ARG_SPILL], staging_dir);
    return sandbox_enter(readable, spill_dir, staging_dir, error) &&
           (runner->duck = duck_open(threads, readable, spill_dir, &builtins, error)) &&
           write_set_up(runner->duck, error) && scanners_set_up(runner->duck, error);
}

/* An analyzer reads tables' metadata, but its engine may open no file. */
static bool set_up_reserved(Runner *runner, Role role, char **argv, GError **error)
{
    char **folders = argv + ARG_PLACES;
    if (*folders) {
        set_up_stores(folders[PLACE_STORES], false);
        Storage *data_dirs = storage_new(folders + PLACE_DATA);
        metastore_configure(folders[PLACE_METASTORE], data_dirs);
        lookup_set_up(folders[PLACE_WAREHOUSE], data_dirs);
        folders += PLACE_WAREHOUSE;
    }
    uplink_hold();
    runner->store = store_open_reader(argv[ARG_STATE], error);
    uplink_release();
    return runner->store && sandbox_enter(folders, NULL, NULL, error) &&
           (runner->duck = duck_open(1, NULL, NULL, &builtins, error)) &&
           (role != ROLE_ANALYZER || analyze_set_up(runner->duck, error));
}

static bool set_up(Runner *runner, Role *role, int argc, char **argv, GError **error)
{
    bool is_whole = argc == ARG_PLACES || argc >= ARG_PLACES + PLACE_DATA;
    for (*role = 0; is_whole && *role < ROLE_COUNT; ++*role) {
        if (!g_str_equal(argv[ARG_ROLE], role_names[*role]))
            continue;
        give_way(argv[ARG_PRIORITY]);
        return *role == ROLE_EXECUTOR || *role == ROLE_READER
                   ? set_up_runner(runner, argv, error)
                   : set_up_reserved(runner, *role, argv, error);
    }
    return error_set(error, ERR_INVALID, "The command line is not one that penstockd gives");
}

static JobReply *answer(Runner *runner, Role role, const JobRequest *request, GError **error)
{
    if (job_request_role(request) != role) {
        error_set(error, ERR_INTERNAL, "The request is not for the %s", role_names[role]);
        return NULL;
    }
    if (!duck_goes_on(error) || !zones_set_session(request->time_zone, error))
        return NULL;
    switch (request->kind) {
    case REQUEST_ANALYZE:
        return analyze_query(runner->duck, runner->store, &request->analyze, error);
    case REQUEST_EXECUTE:
        return execute_query(runner, &request->execute, error);
    case REQUEST_INSPECT:
        return execute_inspection(runner, &request->inspect, error);
    case REQUEST_FORWARD:
        return remote_run(&request->forward, request->time_zone, error);
    case REQUEST_RECALL:
        return remote_kill(&request->recall, error);
    case REQUEST_KINDS:
        break;
    }
    g_assert_not_reached();
}

static const char *cache_pool_of(const JobRequest *request)
{
    if (!request || request->kind != REQUEST_EXECUTE)
        return NULL;
    return request->execute.pool ? request->execute.pool : "";
}

static void serve_one(Runner *runner, Role role)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(JobRequest) request = uplink_next_request(&error);
    if (sandbox_is_stale())
        uplink_decline();
    RemoteJob job = {duck_goes_on, meter_admit_read, uplink_count, cache_pool_of(request)};
    remote_begin_job(&job);
    g_autoptr(JobReply) reply = request ? answer(runner, role, request, &error) : NULL;
    if (reply && remote_job_fault(&error))
        g_clear_pointer(&reply, job_reply_unref);
    if (!reply)
        reply = job_reply_failure(error);
    /* After an internal error the engine may refuse all further work. */
    uplink_send_done(reply, runner->spent || (error && error_code(error) == ERR_INTERNAL));
    execute_tidy(runner);
    remote_end_job();
}

int main(int argc, char **argv)
{
    static Runner runner;
    g_autoptr(GError) error = NULL;
    Role role = ROLE_EXECUTOR;
    set_up_tickets();
    if (!uplink_open(&error) || !set_up(&runner, &role, argc, argv, &error)) {
        log_error("penstock-executor: %s", error->message);
        return EXIT_FAILURE;
    }
    for (;;)
        serve_one(&runner, role);
}
