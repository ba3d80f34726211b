/*
 * How long a query would have taken with the machine to itself, worked out from readings that were
 * taken while it shared the machine. A replay starts from this.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* All zeros until profile_set_cores is first called. */
typedef struct {
    double alone_us;
    double stall_us; /* the part of that in which no thread wanted a core */
    int peak_threads;

    int machine_cores;
    int cores;
    int threads; /* as last counted */
    int64_t cpu_us;
    int64_t started_at;
    int64_t counted_at;

    /* The spell that has yet to be accounted for. */
    int64_t cores_since;
    int64_t spell_us; /* less the time for which it was paused */
    int64_t spell_cpu_us;
    bool confined;
    bool held;
} Profile;

void profile_set_cores(Profile *profile, int cores, int machine_cores, int64_t now);

/* Counting threads is dear, so an old query's are counted less often. */
bool profile_wants_count(const Profile *profile, int64_t now);

/* `threads` are those that want a core, or negative if they were not counted. */
void profile_read(Profile *profile, int64_t cpu_us, int threads, int64_t now);

/* The present spell says nothing of its own speed, as it waited on a pool's rate. */
void profile_note_hold(Profile *profile);

/* Ends a spell, after a reading. If it was `crowded`, queries' threads outnumbered the cores. */
void profile_account(Profile *profile, bool crowded, int64_t now);

/* Together, the time that it needs alone. Its CPU time over the first is its parallelism. */
int64_t profile_busy_us(const Profile *profile);
int64_t profile_stall_us(const Profile *profile);
