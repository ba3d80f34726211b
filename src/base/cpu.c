#include "base/cpu.h"

#include <stdatomic.h>

static _Atomic int64_t overhead_us;
static _Thread_local int64_t counted_us;

void cpu_note_paid(int64_t cpu_us)
{
    counted_us += cpu_us;
}

void cpu_count_overhead(void)
{
    int64_t unpaid_us = thread_cpu_us() - counted_us;
    counted_us += unpaid_us;
    overhead_us += unpaid_us;
}

int64_t cpu_take_overhead_us(void)
{
    return atomic_exchange(&overhead_us, 0);
}
