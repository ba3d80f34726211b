/* One look at the schedules: makes the switch that is due, and works out when the next is. */
#pragma once

#include "store/store.h"
#include "wm/plan/edit.h"

#define ROUND_NEVER INT64_MAX

typedef enum { SWITCH_DONE, SWITCH_SKIPPED, SWITCH_FAILED, SWITCH_STATUS_COUNT } SwitchStatus;

/* What came of a switch that was due. */
typedef struct {
    char *schedule;
    char *plan;
    char *author;
    SwitchStatus status;
    char *reason; /* or NULL */
} Switch;

/* An empty array of Switch. */
GArray *switches_new(void);

/*
 * Call inside a transaction. It stores its edit, appends to `switches`, and returns the time of
 * the next round. Times are microseconds since 1970.
 */
int64_t round_run(Store *store, Edit *edit, int64_t now, GArray *switches);

/* The schedules whose last switch failed. Call inside a transaction. */
int64_t round_count_failing(Store *store);
