/*
 * Work on the server's threads that the event loop can measure, pause and stop. A Pace is shared by
 * the loop and the thread that has its present piece of work. That thread learns of a pause or a
 * stop at checkpoints, which sit in the code that all work goes through.
 */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#include "base/background.h"
#include "base/metric.h"

typedef struct Pace Pace;

/* Threads, and the line of paced work that waits for them. */
typedef struct Lane Lane;

/*
 * Threads at the executors' priority, which start on demand and leave when idle. A pool gets at
 * most half of those that others leave, and a user three quarters. Work that runs on through its
 * pauses, as it meets no checkpoint, is left only the CPU that nothing else wants.
 */
Lane *lane_new(struct event_base *loop, int most_threads, bool idle_priority);

/* A way onto one thread that others need too. Its work is not paused while granted work waits. */
Lane *lane_onto(Background *thread);

/* The pieces under way are paused no more. */
void lane_hurry(Lane *lane);

/* As background_settle and background_free. Meanwhile nothing is paused. */
bool lane_settle(Lane *lane);
void lane_free(Lane *lane);

/* For the loop. */

/* It has no cores yet, and no pool. */
Pace *pace_new(const char *user);
/* No work may be under way. */
void pace_free(Pace *pace);
void pace_set_pool(Pace *pace, const char *pool);

/* The lowest goes first in a line. Below 0 is for allowances, which their pool cannot hold up. */
void pace_set_rank(Pace *pace, double rank);

/* As background_run, but `work` starts only once it has a core. One piece at a time. */
void pace_run(Pace *pace, Lane *lane, BackgroundStep work, BackgroundStep done, void *job);

/* 0 pauses. It holds for later pieces too. */
void pace_set_cores(Pace *pace, int cores);

/* It is also paused while the bytes of all its pieces are more than this. */
void pace_set_ceiling(Pace *pace, IoDirection direction, int64_t ceiling);

/* The piece under way is paused no more, and fails its next pace_check. One in line is skipped. */
void pace_stop(Pace *pace, const GError *error);

/* Over all its pieces, up to this moment. */
int64_t pace_cpu_us(Pace *pace);
int64_t pace_bytes(const Pace *pace, IoDirection direction);

/* False if it has no work, or waits for something else, such as the disk or a thread. */
bool pace_wants_core(Pace *pace);

/* For any thread. Each of these takes NULL, and then does nothing. */

/* While it has something that others need, it is not paused and waits for no thread. They nest. */
void pace_hold(Pace *pace);
void pace_release(Pace *pace);

/* The piece under way is paused no more. */
void pace_hurry(Pace *pace);

/* For the work. On a thread that has no Pace, the checkpoints do nothing. */

Pace *pace_current(void);

/* Stops the present piece as pace_stop does, for a fault that it must not get past. */
void pace_fail(const GError *error);

/* Replaces *error with that fault, if there was one, and is then true. */
bool pace_has_failed(GError **error);

/* A place for a table that lasts as long as the present piece, of which there is one. */
GHashTable **pace_notes(void);

/* All that the work reads from files or writes to them is counted here, for its pool's rates. */
void pace_count_bytes(IoDirection direction, int64_t bytes);

/* The checkpoints' own. */
enum { PACE_PAUSE = 1, PACE_STOP = 2 };
extern _Thread_local const atomic_uint *pace_asked;
void pace_park(void);
bool pace_give_up(GError **error);

/* Waits here while the work is paused. */
static inline void pace_point(void)
{
    if (pace_asked && atomic_load_explicit(pace_asked, memory_order_relaxed) & PACE_PAUSE)
        pace_park();
}

/* The same, and fails with pace_stop's error once the work is stopped. */
static inline bool pace_check(GError **error)
{
    return !pace_asked || !atomic_load_explicit(pace_asked, memory_order_relaxed) ||
           pace_give_up(error);
}

/* g_ptr_array_sort, with checkpoints. */
void pace_sort(GPtrArray *array, GCompareFunc compare);

/* g_free with a checkpoint, for the members of big collections. */
void pace_free_memory(void *memory);

/* Makes a checkpoint of each allocation and release by Jansson. Call it before any other thread. */
void pace_watch_json(void);
