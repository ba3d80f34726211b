/*
 * A model of one query at work. It stalls, then runs on one thread, then on all that it can use, in
 * the proportions that give its recorded time alone. Its counters grow with its CPU time.
 */
#pragma once

#include "wm/replay/workload.h"
#include "wm/run/scheduler.h"

typedef struct {
    const Needs *needs;
    double stall_left_us;
    double serial_us;
    double cpu_us; /* used so far */
    int width;
    int64_t earlier_cpu_us; /* of the query's efforts before this one */

    /* When a trigger or its memory limit could next fire, by the clock and by its CPU time. */
    int64_t look_at;
    double look_cpu_us;
    int moves_at_look;
} Effort;

void effort_init(Effort *effort, const Needs *needs, int cores, int64_t earlier_cpu_us);

/* The cores that it could use now. */
int effort_demand(const Effort *effort);
double effort_bytes_per_cpu_us(const Effort *effort, IoDirection direction);
bool effort_is_done(const Effort *effort);

/* Lets it run for a time on `cores`, and gives the scheduler its counters. */
void effort_advance(Effort *effort, Query *query, double cores, int64_t time_us, int64_t now);

/* The next time at which, on `cores`, its demand changes or a rule may fire on it. */
int64_t effort_next_event(Effort *effort, const Query *query, double cores, int64_t now);
