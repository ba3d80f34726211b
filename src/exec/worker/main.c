/*
 * penstock-executor, which only penstockd starts:
 *
 *   penstock-executor ROLE low|idle THREADS SPILL_DIR STATE_DIR WAREHOUSE_DIR [DATA_DIR]...
 *
 * WAREHOUSE_DIR is empty if there is none, or if the role reads no tables.
 */
#include <stdlib.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/log.h"
#include "base/priority.h"
#include "exec/worker/analyze.h"
#include "exec/worker/builtin.h"
#include "exec/worker/execute.h"
#include "exec/worker/remote/kill.h"
#include "exec/worker/remote/remote.h"
#include "exec/worker/runtime/meter.h"
#include "exec/worker/runtime/sandbox.h"
#include "exec/worker/runtime/uplink.h"
#include "exec/worker/scan/iceberg/lookup.h"
#include "exec/worker/scan/scanners.h"
#include "exec/worker/udf/zones.h"
#include "exec/worker/write/write.h"
#include "table/location.h"

/* If the machine runs out of memory all the same, the kernel should take a query, not the server.
 */
#define EXECUTOR_OOM_SCORE "500"

enum { ARG_ROLE = 1, ARG_PRIORITY, ARG_THREADS, ARG_SPILL, ARG_STATE, ARG_WAREHOUSE, ARG_DATA };

static void give_way(const char *priority)
{
    priority_lower_for_work(g_str_equal(priority, "idle"));
    g_file_set_contents_full("/proc/self/oom_score_adj", EXECUTOR_OOM_SCORE, -1,
                             G_FILE_SET_CONTENTS_NONE, 0600, NULL);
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
    runner->warehouse_dir = *argv[ARG_WAREHOUSE] ? argv[ARG_WAREHOUSE] : NULL;
    runner->data_dirs = storage_new(argv + ARG_DATA);
    char *const *readable = argv + (runner->warehouse_dir ? ARG_WAREHOUSE : ARG_DATA);
    g_autofree char *staging_dir =
        runner->warehouse_dir ? g_build_filename(runner->warehouse_dir, STAGING_FOLDER, NULL)
                              : NULL;
    meter_open(spill_dir ? spill_dir : argv[ARG_SPILL], staging_dir);
    return sandbox_enter(readable, spill_dir, staging_dir, error) &&
           (runner->duck = duck_open(threads, readable, spill_dir, &builtins, error)) &&
           write_set_up(runner->duck, error) && scanners_set_up(runner->duck, error);
}

/* An analyzer reads tables' metadata, but its engine may open no file. */
static bool set_up_reserved(Runner *runner, Role role, char **argv, GError **error)
{
    char **folders = argv + ARG_WAREHOUSE;
    lookup_set_up(**folders ? *folders : NULL, storage_new(argv + ARG_DATA));
    uplink_hold();
    runner->store = store_open_reader(argv[ARG_STATE], error);
    uplink_release();
    return runner->store && sandbox_enter(folders, NULL, NULL, error) &&
           (runner->duck = duck_open(1, NULL, NULL, &builtins, error)) &&
           (role != ROLE_ANALYZER || analyze_set_up(runner->duck, error));
}

static bool set_up(Runner *runner, Role *role, int argc, char **argv, GError **error)
{
    for (*role = 0; argc >= ARG_DATA && *role < ROLE_COUNT; ++*role) {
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

static void serve_one(Runner *runner, Role role)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(JobRequest) request = uplink_next_request(&error);
    if (sandbox_is_stale())
        uplink_decline();
    g_autoptr(JobReply) reply = request ? answer(runner, role, request, &error) : NULL;
    if (!reply)
        reply = job_reply_failure(error);
    /* After an internal error the engine may refuse all further work. */
    uplink_send_done(reply, runner->spent || (error && error_code(error) == ERR_INTERNAL));
    execute_tidy(runner);
}

int main(int argc, char **argv)
{
    static Runner runner;
    g_autoptr(GError) error = NULL;
    Role role = ROLE_EXECUTOR;
    if (!uplink_open(&error) || !set_up(&runner, &role, argc, argv, &error)) {
        log_error("penstock-executor: %s", error->message);
        return EXIT_FAILURE;
    }
    for (;;)
        serve_one(&runner, role);
}
