#include "wm/run/cause.h"

const char *const cause_names[CAUSE_COUNT] = {
    [CAUSE_QUEUE] = "queue",
    [CAUSE_ANALYSIS] = "analysis",
    [CAUSE_WORK] = "work",
    [CAUSE_IO] = "io",
    [CAUSE_THROTTLED] = "throttled",
    [CAUSE_CAPPED] = "capped",
    [CAUSE_STARVED] = "starved",
    [CAUSE_PROCESS_WAIT] = "process_wait",
    [CAUSE_TABLE_WAIT] = "table_wait",
    [CAUSE_CLIENT_WAIT] = "client_wait",
    [CAUSE_COMMIT] = "commit",
    [CAUSE_REMOTE] = "remote",
    [CAUSE_OTHER] = "other",
};

const char *const curb_names[CURB_COUNT] = {
    [CURB_PARALLELISM] = "QUERY_PARALLELISM",
    [CURB_UNMANAGED_PARALLELISM] = "unmanaged_parallelism",
    [CURB_USER_PARALLELISM] = "USER_PARALLELISM",
    [CURB_MEMORY] = "MEMORY_LIMIT",
    [CURB_EXECUTORS] = "max_executors",
    [CURB_FRACTION] = "ALLOC_FRACTION",
    [CURB_POLICY] = "SCHEDULING_POLICY",
    [CURB_CORES] = "cores",
    [CURB_CAP] = "MAX_FRACTION",
    [CURB_READ_RATE] = "MAX_READ_RATE",
    [CURB_WRITE_RATE] = "MAX_WRITE_RATE",
};

Cause curb_cause(Curb curb)
{
    switch (curb) {
    case CURB_NONE:
        return CAUSE_STARVED;
    case CURB_CAP:
    case CURB_READ_RATE:
    case CURB_WRITE_RATE:
        return CAUSE_CAPPED;
    default:
        return CAUSE_THROTTLED;
    }
}
