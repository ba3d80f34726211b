/* The CPU time that threads use, and the part of it that no pool has paid for. */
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

/* What the calling thread has used since it last counted, and has not noted as paid, is overhead.
 */
void cpu_note_paid(int64_t cpu_us);
void cpu_count_overhead(void);

/* That of all threads, since the last call. */
int64_t cpu_take_overhead_us(void);
