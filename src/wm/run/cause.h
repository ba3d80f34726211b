/* What a statement's time goes to, and the limits that it can wait on. */
#pragma once

#include <stdint.h>

typedef enum {
    CAUSE_QUEUE, /* it waits for a slot */
    CAUSE_ANALYSIS,
    CAUSE_WORK,
    CAUSE_IO,
    CAUSE_THROTTLED, /* it is held back for other pools or queries */
    CAUSE_CAPPED,    /* by its own pool's cap or rates */
    CAUSE_STARVED,   /* other programs have the cores that it was granted */
    CAUSE_PROCESS_WAIT,
    CAUSE_TABLE_WAIT,
    CAUSE_CLIENT_WAIT,
    CAUSE_COMMIT,
    CAUSE_REMOTE,
    CAUSE_OTHER, /* no measurement explains it */
    CAUSE_COUNT
} Cause;

extern const char *const cause_names[CAUSE_COUNT];

/* A limit of the plan or the server, as something that keeps a query waiting. */
typedef enum {
    CURB_NONE,
    CURB_PARALLELISM,
    CURB_UNMANAGED_PARALLELISM,
    CURB_USER_PARALLELISM,
    CURB_MEMORY,
    CURB_EXECUTORS,
    CURB_FRACTION, /* other pools are served first */
    CURB_POLICY,   /* other queries of its pool are */
    CURB_CORES,    /* the kernel divides them among more threads than they can run */
    CURB_CAP,
    CURB_READ_RATE,
    CURB_WRITE_RATE,
    CURB_COUNT
} Curb;

extern const char *const curb_names[CURB_COUNT];

/* The cause of time that a query which has started loses to the curb. */
Cause curb_cause(Curb curb);

/* How long a queue has stood at each curb, so that no event has to visit those who wait in it. */
typedef struct {
    int64_t us[CURB_COUNT];
} CurbTimes;
