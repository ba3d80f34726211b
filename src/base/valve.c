#include "base/valve.h"

#include <glib.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Threads that read at once each get some of a small allowance. */
#define MAX_PIECE (1 << 20)

size_t valve_take(Valve *valve, size_t wanted)
{
    for (;;) {
        uint32_t changes = valve->changes;
        if (valve->is_shut)
            return 0;
        int64_t moved = valve->moved;
        int64_t room = NO_CEILING - valve->margin - moved;
        if (room > 0) {
            size_t piece = MIN(wanted, (size_t)MIN(room, MAX_PIECE));
            if (atomic_compare_exchange_weak(&valve->moved, &moved, moved + (int64_t)piece))
                return piece;
            continue;
        }
        valve->waiters++;
        syscall(SYS_futex, &valve->changes, FUTEX_WAIT, changes, NULL, NULL, 0);
        valve->waiters--;
    }
}

static void wake(Valve *valve)
{
    valve->changes++;
    if (valve->waiters)
        syscall(SYS_futex, &valve->changes, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

void valve_return(Valve *valve, size_t unused)
{
    if (!unused)
        return;
    valve->moved -= (int64_t)unused;
    wake(valve);
}

void valve_set_ceiling(Valve *valve, int64_t ceiling)
{
    valve->margin = NO_CEILING - ceiling;
    wake(valve);
}

void valve_reset(Valve *valve, int64_t ceiling)
{
    valve->moved = 0;
    valve->is_shut = false;
    valve_set_ceiling(valve, ceiling);
}

void valve_shut(Valve *valve)
{
    valve->is_shut = true;
    wake(valve);
}
