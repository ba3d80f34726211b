/*
 * The memory and disk that all spools share. While a plan is active, half of each total is divided
 * among its pools by their shares, and the other half is open to any. Within what a pool may use,
 * and within the whole, the rule of quotas holds between users.
 */
#pragma once

#include "base/background.h"
#include "base/quota.h"
#include "base/settings.h"

typedef enum { SPOOL_MEMORY, SPOOL_DISK, SPOOL_MEDIUM_COUNT } SpoolMedium;

/* A pool goes by its path, which is NULL for unmanaged queries. */
typedef struct {
    /* Its share of the machine; negative if no plan is active. */
    double (*share_of)(void *owner, const char *pool);
    void (*charge)(void *owner, const char *pool, int64_t cpu_us);
    void *owner;
} SpoolPools;

typedef struct {
    const char *folder;
    SpoolPools pools;
    int64_t query_limit[SPOOL_MEDIUM_COUNT];
    Quota totals[SPOOL_MEDIUM_COUNT];
    Quota overdraft; /* rows of ended statements that are in memory though it had no room */

    Background *threads;
    GHashTable *parts;
    GQueue starved;
    uint64_t files_named;
} SpoolSpace;

/* What one pool has in it. */
typedef struct SpoolPart SpoolPart;

SpoolSpace *spool_space_new(struct event_base *loop, const char *folder, SpoolPools pools);
void spool_space_configure(SpoolSpace *space, const Settings *settings);

/* Every spool must have been freed. It waits for their files to go. */
void spool_space_free(SpoolSpace *space);

SpoolPart *spool_part_of(SpoolSpace *space, const char *pool);
SpoolPart *spool_part_ref(SpoolPart *part);
void spool_part_unref(SpoolPart *part);

bool spool_part_has_room(SpoolPart *part, SpoolMedium medium, Holder holder, int64_t bytes);

/* Counts bytes, in the totals too. Negative ones are given back. */
void spool_part_add(SpoolPart *part, SpoolMedium medium, const char *user, int64_t bytes);

/* As background_run. A pool's jobs run one at a time, beside other pools', and at its cost. */
void spool_part_run(SpoolPart *part, BackgroundStep work, BackgroundStep done, void *job);
