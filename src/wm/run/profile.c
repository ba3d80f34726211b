#include "wm/run/profile.h"

#include <glib.h>

#define MAX_COUNT_INTERVAL_US 100000
#define COUNTS_IN_A_LIFE 8

static void extend_spell(Profile *profile, int64_t now)
{
    if (profile->cores && now > profile->cores_since) {
        profile->spell_us += now - profile->cores_since;
        profile->confined |= profile->cores < profile->machine_cores;
    }
    profile->cores_since = now;
}

void profile_set_cores(Profile *profile, int cores, int machine_cores, int64_t now)
{
    if (!profile->machine_cores) {
        profile->started_at = now;
        profile->threads = 1;
    }
    extend_spell(profile, now);
    profile->cores = cores;
    profile->machine_cores = machine_cores;
}

bool profile_wants_count(const Profile *profile, int64_t now)
{
    return now - profile->counted_at >=
           MIN((now - profile->started_at) / COUNTS_IN_A_LIFE, MAX_COUNT_INTERVAL_US);
}

void profile_read(Profile *profile, int64_t cpu_us, int threads, int64_t now)
{
    profile->spell_cpu_us += cpu_us - profile->cpu_us;
    profile->cpu_us = cpu_us;
    if (threads < 0)
        return;
    profile->threads = MIN(threads, profile->machine_cores);
    profile->peak_threads = MAX(profile->peak_threads, profile->threads);
    profile->counted_at = now;
}

void profile_note_hold(Profile *profile)
{
    profile->held = true;
}

void profile_account(Profile *profile, bool crowded, int64_t now)
{
    extend_spell(profile, now);
    /* Where it had to share, the clock says little. Alone, each thread would have had a core. */
    if (profile->held)
        profile->alone_us += (double)profile->spell_cpu_us / MAX(profile->peak_threads, 1);
    else if (profile->threads && (crowded || profile->confined))
        profile->alone_us += (double)profile->spell_cpu_us / profile->threads;
    else
        profile->alone_us += (double)profile->spell_us;
    if (!profile->threads && !profile->held)
        profile->stall_us += (double)MAX(profile->spell_us - profile->spell_cpu_us, 0);
    profile->spell_us = profile->spell_cpu_us = 0;
    profile->confined = profile->held = false;
}

int64_t profile_busy_us(const Profile *profile)
{
    int64_t busy_us = (int64_t)(profile->alone_us - profile->stall_us);
    int64_t least_us = profile->cpu_us / MAX(profile->machine_cores, 1);
    return CLAMP(busy_us, least_us, profile->cpu_us);
}

int64_t profile_stall_us(const Profile *profile)
{
    return MAX((int64_t)profile->alone_us - profile_busy_us(profile), 0);
}
