#include "base/priority.h"

#include <linux/sched.h>
#include <linux/sched/types.h>
#include <sys/syscall.h>
#include <unistd.h>

#define WORK_NICENESS 5
#define WORK_SLICE_US 4000

void priority_set(int niceness, int slice_us, bool idle)
{
    struct sched_attr attributes;
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0)
        return;
    if (idle)
        attributes.sched_policy = SCHED_IDLE;
    /* Or a thread that the event loop wakes could take its core, and keep it for a whole turn. */
    else if (niceness > 0)
        attributes.sched_policy = SCHED_BATCH;
    attributes.sched_nice += niceness;
    attributes.sched_runtime = (__u64)slice_us * 1000;
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}

void priority_lower_for_work(bool idle)
{
    priority_set(WORK_NICENESS, WORK_SLICE_US, idle);
}

void priority_lower_for_logins(void)
{
    static _Thread_local bool is_lowered;
    if (!is_lowered)
        priority_lower_for_work(false);
    is_lowered = true;
}
