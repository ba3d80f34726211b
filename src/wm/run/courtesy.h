/*
 * Calls and allowances are not leaves that the tree of shares can hold back. They give way to a
 * pool that is at work and has had less than its share of late, as a dashboard's pool is. Private
 * to src/wm/run/.
 */
#pragma once

#include "wm/run/state.h"

typedef struct {
    double spare_cores;
    /* Of the pools at work that are below their share, or NULL. */
    const LivePool *largest;
    const LivePool *least_served;
    bool has_short_work; /* in any such pool */
    int64_t now;
} Courtesy;

/* As of the last allocation. */
Courtesy courtesy_survey(const Scheduler *scheduler, int64_t now);

bool courtesy_holds_calls(const Courtesy *courtesy, const Scheduler *scheduler,
                          const LivePool *pool);

/* The same for calls on an allowance, which wait only for a pool that is well below its share. */
bool courtesy_holds_allowances(const Courtesy *courtesy, const Scheduler *scheduler,
                               const LivePool *pool);

/* Sets `gives_way` on the working queries. One that has given way for long does so no more. */
void courtesy_review(Scheduler *scheduler, int64_t now);
