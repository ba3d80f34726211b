#include "base/iowait.h"

#include <sys/resource.h>

#include "base/cpu.h"

#define NS_PER_US 1000

static IoWaitClock own;

void iowait_set_clock(IoWaitClock given)
{
    own = given;
}

int64_t iowait_running_ns(clockid_t source)
{
    for (;;) {
        int64_t stopped_us = *own.stopped_us;
        struct timespec now = {0};
        clock_gettime(source, &now);
        if (stopped_us == *own.stopped_us)
            return (now.tv_sec * G_USEC_PER_SEC - stopped_us) * NS_PER_US + now.tv_nsec;
    }
}

static long count_sleeps(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

IoWait iowait_begin(void)
{
    if (!own.waited_us)
        return (IoWait){0};
    /* Reading its CPU time may cost a thread its core, so the wall clock comes last. */
    IoWait wait = {.cpu_us = thread_cpu_us(), .sleeps = count_sleeps()};
    wait.began_ns = iowait_running_ns(CLOCK_MONOTONIC);
    return wait;
}

void iowait_end(const IoWait *wait)
{
    if (!own.waited_us || count_sleeps() == wait->sleeps)
        return;
    int64_t lasted_us = (iowait_running_ns(CLOCK_MONOTONIC) - wait->began_ns) / NS_PER_US;
    int64_t slept_us = lasted_us - (thread_cpu_us() - wait->cpu_us);
    *own.waited_us += MAX(slept_us, 0);
}
