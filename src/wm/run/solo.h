/*
 * How long a query would have taken with the machine to itself, worked out from readings that were
 * taken while it shared the machine. A replay starts from this.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* All zeros until solo_set_cores is first called. */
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
} Solo;

void solo_set_cores(Solo *solo, int cores, int machine_cores, int64_t now);

/* Counting threads is dear, so an old query's are counted less often. */
bool solo_wants_count(const Solo *solo, int64_t now);

/* `threads` are those that want a core, or negative if they were not counted. */
void solo_read(Solo *solo, int64_t cpu_us, int threads, int64_t now);

/* The present spell says nothing of its own speed, as it waited on a pool's rate. */
void solo_note_hold(Solo *solo);

/* Ends a spell, after a reading. If it was `crowded`, queries' threads outnumbered the cores. */
void solo_account(Solo *solo, bool crowded, int64_t now);

/* Together, the time that it needs alone. Its CPU time over the first is its parallelism. */
int64_t solo_busy_us(const Solo *solo);
int64_t solo_stall_us(const Solo *solo);
