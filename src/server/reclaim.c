#include "server/reclaim.h"

#include <fcntl.h>
#include <malloc.h>
#include <string.h>
#include <unistd.h>

#include "base/background.h"
#include "base/units.h"

/* A trim waits for this long a lull, but not for ever, and comes no sooner than the gap. */
#define LULL_US 200000
#define LONGEST_WAIT_US 10000000
#define GAP_US 2000000
/* With less than this to gain, the page faults that would follow cost more. */
#define WORTHWHILE_BYTES (16 * MIB)

typedef struct {
    struct event *timer;
    GThreadPool *thread; /* a trim takes as long as there is to give back */
    int statm;
    int64_t memory_at_start;
    int64_t busy_since; /* 0 if nothing has happened since the last trim */
    int64_t busy_at;
    int64_t trimmed_at;
    bool woke_itself;
} Reclaim;

static int64_t resident_memory(const Reclaim *reclaim)
{
    char pages[64] = "";
    const char *second =
        pread(reclaim->statm, pages, sizeof pages - 1, 0) > 0 ? strchr(pages, ' ') : NULL;
    return second ? g_ascii_strtoll(second, NULL, 10) * getpagesize() : 0;
}

static void trim(void *job G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    if (mallinfo2().fordblks >= WORTHWHILE_BYTES)
        malloc_trim(0);
}

static void wake_in(const Reclaim *reclaim, int64_t microseconds)
{
    struct timeval delay = timeval_from_us(microseconds);
    evtimer_add(reclaim->timer, &delay);
}

static void on_timer(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    Reclaim *reclaim = data;
    int64_t now = g_get_monotonic_time();
    int64_t due = MIN(reclaim->busy_at + LULL_US, reclaim->busy_since + LONGEST_WAIT_US);
    due = MAX(due, reclaim->trimmed_at + GAP_US);
    reclaim->woke_itself = true;
    if (now < due) {
        wake_in(reclaim, due - now);
        return;
    }
    reclaim->busy_since = 0;
    reclaim->trimmed_at = now;
    g_thread_pool_push(reclaim->thread, reclaim, NULL);
}

static void note_work(Reclaim *reclaim)
{
    reclaim->busy_at = g_get_monotonic_time();
    if (reclaim->busy_since ||
        resident_memory(reclaim) - reclaim->memory_at_start < WORTHWHILE_BYTES)
        return;
    reclaim->busy_since = reclaim->busy_at;
    wake_in(reclaim, LULL_US);
}

void reclaim_while_dispatching(struct event_base *loop)
{
    Reclaim reclaim = {
        .timer = evtimer_new(loop, on_timer, &reclaim),
        .thread = g_thread_pool_new(trim, NULL, 1, TRUE, NULL),
        .statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC),
    };
    reclaim.memory_at_start = resident_memory(&reclaim);
    while (event_base_loop(loop, EVLOOP_ONCE) == 0 && !event_base_got_break(loop)) {
        if (!reclaim.woke_itself)
            note_work(&reclaim);
        reclaim.woke_itself = false;
    }
    g_thread_pool_free(reclaim.thread, TRUE, TRUE);
    event_free(reclaim.timer);
    close(reclaim.statm);
}
