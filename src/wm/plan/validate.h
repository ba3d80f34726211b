/* Checks a plan before it can be used. */
#pragma once

#include "wm/plan/plan.h"

/* What a plan is judged against: the server that is to enforce it. */
typedef struct {
    int64_t max_executors;
    int64_t memory_limit;
    bool has_cluster;
} PlanHost;

typedef struct {
    GPtrArray *errors;   /* of strings */
    GPtrArray *warnings; /* of strings; they never block */

    /* The plan was judged with its untouched automatic pool cut down to what the others leave. */
    bool yields;
    double yielded_fraction;
    int64_t yielded_parallelism; /* 0: the pool is dropped */
} Validation;

Validation *validate_plan(const Plan *plan, PlanHost host);
void validation_free(Validation *validation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Validation, validation_free)
