/*
 * The time for which a worker's threads sleep in I/O. Neither a pause of the process nor a wait for
 * a core counts. In a process that has no IoWaitClock nothing is measured.
 */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <time.h>

typedef struct {
    const _Atomic int64_t *stopped_us; /* how long the process has been stopped, in all */
    _Atomic int64_t *waited_us;        /* where the waits of all threads are summed */
} IoWaitClock;

typedef struct {
    int64_t began_ns;
    int64_t cpu_us;
    long sleeps;
} IoWait;

/* Before any other thread starts. */
void iowait_set_clock(IoWaitClock given);

/* A monotonic clock, less the time in which the process was stopped. Needs an IoWaitClock. */
int64_t iowait_running_ns(clockid_t source);

/* Around a call that may block. They do not nest, and they leave errno alone. */
IoWait iowait_begin(void);
void iowait_end(const IoWait *wait);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IoWait, iowait_end)
