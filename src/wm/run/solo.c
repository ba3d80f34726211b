#include "wm/run/solo.h"

#include <glib.h>

#define MAX_COUNT_INTERVAL_US 100000
#define COUNTS_IN_A_LIFE 8

static void extend_spell(Solo *solo, int64_t now)
{
    if (solo->cores && now > solo->cores_since) {
        solo->spell_us += now - solo->cores_since;
        solo->confined |= solo->cores < solo->machine_cores;
    }
    solo->cores_since = now;
}

void solo_set_cores(Solo *solo, int cores, int machine_cores, int64_t now)
{
    if (!solo->machine_cores) {
        solo->started_at = now;
        solo->threads = 1;
    }
    extend_spell(solo, now);
    solo->cores = cores;
    solo->machine_cores = machine_cores;
}

bool solo_wants_count(const Solo *solo, int64_t now)
{
    return now - solo->counted_at >=
           MIN((now - solo->started_at) / COUNTS_IN_A_LIFE, MAX_COUNT_INTERVAL_US);
}

void solo_read(Solo *solo, int64_t cpu_us, int threads, int64_t now)
{
    solo->spell_cpu_us += cpu_us - solo->cpu_us;
    solo->cpu_us = cpu_us;
    if (threads < 0)
        return;
    solo->threads = MIN(threads, solo->machine_cores);
    solo->peak_threads = MAX(solo->peak_threads, solo->threads);
    solo->counted_at = now;
}

void solo_note_hold(Solo *solo)
{
    solo->held = true;
}

void solo_account(Solo *solo, bool crowded, int64_t now)
{
    extend_spell(solo, now);
    /* Where it had to share, the clock says little. Alone, each thread would have had a core. */
    if (solo->held)
        solo->alone_us += (double)solo->spell_cpu_us / MAX(solo->peak_threads, 1);
    else if (solo->threads && (crowded || solo->confined))
        solo->alone_us += (double)solo->spell_cpu_us / solo->threads;
    else
        solo->alone_us += (double)solo->spell_us;
    if (!solo->threads && !solo->held)
        solo->stall_us += (double)MAX(solo->spell_us - solo->spell_cpu_us, 0);
    solo->spell_us = solo->spell_cpu_us = 0;
    solo->confined = solo->held = false;
}

int64_t solo_busy_us(const Solo *solo)
{
    int64_t busy_us = (int64_t)(solo->alone_us - solo->stall_us);
    int64_t least_us = solo->cpu_us / MAX(solo->machine_cores, 1);
    return CLAMP(busy_us, least_us, solo->cpu_us);
}

int64_t solo_stall_us(const Solo *solo)
{
    return MAX((int64_t)solo->alone_us - solo_busy_us(solo), 0);
}
