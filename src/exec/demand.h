/* Tells from the kernel's counts how many cores a process could use. It reads nothing itself. */
#pragma once

#include <stdint.h>

typedef struct {
    int64_t at;
    int runnable_threads;
    int64_t ran_us;    /* by all its threads, since any fixed moment */
    int64_t waited_us; /* likewise, for a core; a wait is counted only when it is over */
} ThreadTimes;

/* It starts as all zeros. */
typedef struct {
    double cores;     /* that it could use */
    double shortfall; /* the part of one core that it asks for and the kernel gives to others */

    ThreadTimes last;
    double recent_idleness; /* 1 less the cores that it asked for, on average */
    double recent_lack;     /* 1 less those that it got */
    double recent_sleep;    /* how often no thread was runnable */
} Demand;

void demand_observe(Demand *demand, ThreadTimes times);

/* It was paused, so the time since the last reading says nothing. */
void demand_interrupt(Demand *demand);
