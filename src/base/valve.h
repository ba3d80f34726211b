/*
 * Counts the bytes that some work moves in one direction, and holds it at a ceiling that another
 * thread or process raises. It may lie in shared memory. All zeros is open.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NO_CEILING INT64_MAX

typedef struct {
    _Atomic int64_t moved;
    _Atomic int64_t margin; /* NO_CEILING less the ceiling */
    _Atomic bool is_shut;
    _Atomic int waiters;
    _Atomic uint32_t changes; /* what they sleep on */
} Valve;

/* Waits for room, and counts the part of `wanted` that it returns. 0 only once it is shut. */
size_t valve_take(Valve *valve, size_t wanted);

/* Gives back what was taken and not moved. */
void valve_return(Valve *valve, size_t unused);

/* For new work. `ceiling` bounds all that is moved from now on, until it is set again. */
void valve_reset(Valve *valve, int64_t ceiling);
void valve_set_ceiling(Valve *valve, int64_t ceiling);

/* For work that is cancelled: it waits no longer, and moves no more. */
void valve_shut(Valve *valve);
