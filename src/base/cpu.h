/* The CPU time that the calling thread has used. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <time.h>

static inline int64_t thread_cpu_us(void)
{
    struct timespec used = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * G_USEC_PER_SEC + used.tv_nsec / 1000;
}
