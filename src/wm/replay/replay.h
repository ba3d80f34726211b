/* Runs a workload through the scheduler on a simulated clock, with models in place of queries. */
#pragma once

#include "wm/replay/workload.h"
#include "wm/run/scheduler.h"

typedef struct {
    const Workload *workload;
    Capacity capacity;
} Trial;

/* An Outcome for each arrival, the same every time. NULL if the workload does not go on. */
Outcome *replay_run(const Trial *trial, Plan *plan);
