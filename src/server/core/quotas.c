#include "server/core/quotas.h"

#include <inttypes.h>
#include <sys/resource.h>

#include "base/log.h"

#define MAX_HTTP_CONNECTIONS 512
/* A worker takes a socket, a pidfd, a few files of /proc, and one more for each of its threads. */
#define WORKER_FILES 8
/* Of all descriptors: for the sys database, tables' and spools' files, and workers with no slot. */
#define OWN_PERCENT 25
#define MAX_OWN_FILES 4096
/* Of the rest, when they cannot all have what they want. */
#define HTTP_PERCENT 10
#define EXECUTORS_PERCENT 40
/* For each connection that counts: administrators' reserve, and those that wait to log in. */
#define CONNECTIONS_PERCENT 125

static int64_t open_file_limit(void)
{
    struct rlimit files = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_NOFILE, &files);
    return (int64_t)MIN(files.rlim_cur, (rlim_t)G_MAXINT);
}

static void warn_if_lowered(const char *setting, int64_t wanted, int64_t given, int64_t files)
{
    if (given < wanted)
        log_warning("%s is %" PRId64 " and not %" PRId64 ", as the server may open only %" PRId64
                    " files (RLIMIT_NOFILE)",
                    setting, given, wanted, files);
}

/* Returns the connections that there is room for. */
static int64_t budget_descriptors(Quotas *quotas, const Settings *settings, int cores)
{
    int64_t files = open_file_limit();
    int64_t spare = files - MIN(files * OWN_PERCENT / 100, MAX_OWN_FILES);
    int64_t each_executor = WORKER_FILES + cores;
    quotas->http_connections = CLAMP(spare * HTTP_PERCENT / 100, 1, MAX_HTTP_CONNECTIONS);
    int64_t left = spare - quotas->http_connections;

    int64_t for_executors = MAX(spare * EXECUTORS_PERCENT / 100,
                                left - settings->max_connections * CONNECTIONS_PERCENT / 100);
    quotas->executors = CLAMP(for_executors / each_executor, 1, settings->max_executors);
    left -= quotas->executors * each_executor;
    int64_t connections = CLAMP(left * 100 / CONNECTIONS_PERCENT, 1, settings->max_connections);

    warn_if_lowered("max_executors", settings->max_executors, quotas->executors, files);
    warn_if_lowered("max_connections", settings->max_connections, connections, files);
    return connections;
}

static void set(Quota *quota, const char *name, Unit unit, int64_t total, const Settings *settings)
{
    quota->setting = name;
    quota->unit = unit;
    quota->total = total;
    quota->reserved_percent = settings->reserved_percent;
}

#define SET(quota, name, unit) set(&quotas->quota, #name, unit, settings->name, settings)

void quotas_configure(Quotas *quotas, const Settings *settings, int cores)
{
    int64_t connections = budget_descriptors(quotas, settings, cores);
    set(&quotas->connections,
        connections < settings->max_connections ? "max_connections (lowered for RLIMIT_NOFILE)"
                                                : "max_connections",
        UNIT_COUNT, connections, settings);
    SET(sessions, max_sessions, UNIT_COUNT);
    SET(operations, max_operations, UNIT_COUNT);
    SET(variables, variables_total_memory, UNIT_BYTES);
    SET(statements, statements_total_memory, UNIT_BYTES);
}

void quotas_clear(Quotas *quotas)
{
    quota_clear(&quotas->connections);
    quota_clear(&quotas->sessions);
    quota_clear(&quotas->operations);
    quota_clear(&quotas->variables);
    quota_clear(&quotas->statements);
}
