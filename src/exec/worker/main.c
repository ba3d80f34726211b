/*
 * penstock-executor, which only penstockd starts:
 *
 *   penstock-executor executor low|idle THREADS SPILL_DIR WAREHOUSE_DIR [DATA_DIR]...
 *   penstock-executor analyzer STATE_DIR WAREHOUSE_DIR [DATA_DIR]...
 *   penstock-executor reader STATE_DIR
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

static bool set_up_executor(Runner *runner, const char *priority, char **arguments, GError **error)
{
    int threads = (int)g_ascii_strtoll(arguments[0], NULL, 10);
    priority_lower_for_work(g_str_equal(priority, "idle"));
    g_file_set_contents_full("/proc/self/oom_score_adj", EXECUTOR_OOM_SCORE, -1,
                             G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    /* On a full disk there is no folder, and only queries that need to spill fail. */
    mkdir(arguments[1], 0700);
    g_autofree char *spill_dir = realpath(arguments[1], NULL);
    runner->warehouse_dir = *arguments[2] ? arguments[2] : NULL;
    runner->data_dirs = storage_new(arguments + 3);
    char *const *readable = arguments + (runner->warehouse_dir ? 2 : 3);
    g_autofree char *staging_dir =
        runner->warehouse_dir ? g_build_filename(runner->warehouse_dir, STAGING_FOLDER, NULL)
                              : NULL;
    meter_open(spill_dir ? spill_dir : arguments[1], staging_dir);
    return sandbox_enter(readable, spill_dir, staging_dir, error) &&
           (runner->duck = duck_open(threads, readable, spill_dir, &builtins, error)) &&
           write_set_up(runner->duck, error) && scanners_set_up(runner->duck, error);
}

/* An analyzer reads tables' metadata, but its engine may open no file. */
static bool set_up_reserved(Runner *runner, Role role, char **arguments, GError **error)
{
    char **folders = arguments + 1;
    if (*folders)
        lookup_set_up(**folders ? *folders : NULL, storage_new(folders + 1));
    return (runner->store = store_open_reader(arguments[0], error)) &&
           sandbox_enter(folders, NULL, NULL, error) &&
           (runner->duck = duck_open(1, NULL, NULL, &builtins, error)) &&
           (role != ROLE_ANALYZER || analyze_set_up(runner->duck, error));
}

static bool set_up(Runner *runner, Role *role, int argc, char **argv, GError **error)
{
    for (*role = 0; argc > 2 && *role < ROLE_COUNT; ++*role) {
        if (!g_str_equal(argv[1], role_names[*role]))
            continue;
        if (*role != ROLE_EXECUTOR)
            return set_up_reserved(runner, *role, argv + 2, error);
        if (argc > 5)
            return set_up_executor(runner, argv[2], argv + 3, error);
    }
    return error_set(error, ERR_INVALID, "The command line is not one that penstockd gives");
}

static JobReply *answer(Runner *runner, Role role, const JobRequest *request, GError **error)
{
    if (job_request_role(request) != role) {
        error_set(error, ERR_INTERNAL, "The request is not for the %s", role_names[role]);
        return NULL;
    }
    if (!zones_set_session(request->time_zone, error))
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
    reply->spent = runner->spent;
    uplink_send_done(reply);
    execute_tidy(runner,
                 request && request->kind == REQUEST_EXECUTE ? request->execute.analysis : NULL);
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
