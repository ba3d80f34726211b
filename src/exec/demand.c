#include "exec/demand.h"

#include <glib.h>
#include <math.h>

/* Over this long, a thread that is found runnable for good reason is so for at least this part. */
#define TELLING_SPELL_US 8000
#define LEAST_RUNNABLE 0.3
/* Several times as long as a thread waits for its turn on a crowded core. */
#define MEMORY_US 200000.0
/* A process that is found asleep this often will mostly be so again before the next reading. */
#define FITFUL 0.3

static void average(double *mean, double value, int64_t spell_us)
{
    *mean = value + exp((double)-spell_us / MEMORY_US) * (*mean - value);
}

/*
 * A query that waits on its client wakes when the server does, so it is often caught runnable, and
 * the count is believed only as far as the times bear it out. Waiting for a core counts as running,
 * or a query that other programs starve would seem to want little, and lose its share.
 */
void demand_observe(Demand *demand, ThreadTimes times)
{
    ThreadTimes last = demand->last;
    int64_t spell_us = times.at - last.at;
    demand->last = times;
    demand->cores = times.runnable_threads;
    if (!last.at || spell_us <= 0)
        return;

    double got = (double)(times.ran_us - last.ran_us) / (double)spell_us;
    double asked = got + (double)MAX(times.waited_us - last.waited_us, 0) / (double)spell_us;
    average(&demand->recent_idleness, 1 - asked, spell_us);
    average(&demand->recent_lack, 1 - got, spell_us);
    demand->shortfall = MAX(demand->recent_lack - MAX(demand->recent_idleness, 0), 0);
    average(&demand->recent_sleep, !times.runnable_threads, spell_us);
    if (demand->recent_sleep > FITFUL)
        demand->cores = MIN(demand->cores, last.runnable_threads);
    if (spell_us >= TELLING_SPELL_US)
        demand->cores =
            MIN(demand->cores, MAX(asked, 1 - demand->recent_idleness) / LEAST_RUNNABLE);
}

void demand_interrupt(Demand *demand)
{
    demand->last.at = 0;
}
