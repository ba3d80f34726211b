/*
 * A statement is a string of short steps: the client's calls, and the server's answers. The kernel
 * may let each wait milliseconds behind a busy query, whatever their priorities. So a pool *claims*
 * cores for a moment whenever its next step is near, and other pools' queries keep off them.
 *
 * A claim counts only while the pool is owed the cores, and is paid for from its share. It is also
 * rationed, as the cores may stand idle.
 */
#pragma once

#include "wm/run/share.h"

#define MIN_CLAIM_US 500
#define MAX_CLAIM_US 2000

typedef struct LivePool LivePool;

/* It starts as all zeros. */
typedef struct {
    ShareNode *node; /* NULL while there is no claim */
    int64_t until;
    int64_t paid_until;
    double spent_us; /* of its ration, which comes back with time */
    double refill;   /* in cores */
    GList link;
} Claim;

/* What is known of one client's habits. It starts as all zeros. */
typedef struct {
    int64_t answered_at;
    int64_t pause_us; /* about the longest of its recent pauses that a claim could cover */
    int late_calls;   /* in a row */
} Caller;

/* Each returns how long a claim for this client should last: 0 if it does not come back quickly. */
int64_t caller_calls(Caller *caller, int64_t now);
int64_t caller_is_answered(Caller *caller, int64_t now);

/* Makes or renews the pool's claim, on a machine of `cores`. True if it has joined `claims`. */
bool claim_stake(GQueue *claims, LivePool *pool, int cores, int64_t spell_us, int64_t now);

/* Charges each for the cores that it has held, and drops those that have lapsed. */
void claims_settle(GQueue *claims, int64_t now);
void claims_drop(GQueue *claims);

/* When the first lapses, or NEVER. */
int64_t claims_next_lapse(const GQueue *claims);
