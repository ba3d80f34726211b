#include "wm/run/claim.h"

#include "wm/run/livepool.h"

/* The claims of all pools together hold at most this part of the machine, ... */
#define RATION 0.1
/* ... of which each pool may save up enough for a few statements. */
#define SAVINGS_US 20000.0
/* Any client is late once for each statement, when it has all its rows. */
#define MAX_LATE_CALLS 3

static int64_t spell_for(const Caller *caller)
{
    return caller->late_calls < MAX_LATE_CALLS
               ? CLAMP(2 * caller->pause_us, MIN_CLAIM_US, MAX_CLAIM_US)
               : 0;
}

int64_t caller_calls(Caller *caller, int64_t now)
{
    int64_t pause_us = caller->answered_at ? now - caller->answered_at : 0;
    if (pause_us > MAX_CLAIM_US) {
        caller->late_calls = MIN(caller->late_calls + 1, MAX_LATE_CALLS);
    } else {
        caller->late_calls = 0;
        caller->pause_us = MAX(pause_us, caller->pause_us - caller->pause_us / 8);
    }
    return spell_for(caller);
}

int64_t caller_is_answered(Caller *caller, int64_t now)
{
    caller->answered_at = now;
    return spell_for(caller);
}

static void pay(Claim *claim, int64_t now)
{
    int64_t spell_us = now - claim->paid_until;
    int64_t held_us = claim->node ? share_charge_claim(claim->node, spell_us) : 0;
    claim->spent_us = MAX(claim->spent_us + (double)held_us - claim->refill * (double)spell_us, 0);
    claim->paid_until = now;
}

bool claim_stake(GQueue *claims, LivePool *pool, int cores, int64_t spell_us, int64_t now)
{
    Claim *claim = &pool->claim;
    claim->refill = RATION * pool->own_share * cores;
    pay(claim, now);
    /* A new claim waits until it can last, as making one disturbs the other pools. */
    if (claim->spent_us > (claim->node ? SAVINGS_US : SAVINGS_US / 2))
        return false;
    claim->until = MAX(claim->until, now + spell_us);
    if (claim->node)
        return false;
    claim->node = &pool->own;
    claim->link.data = claim;
    g_queue_push_tail_link(claims, &claim->link);
    share_claim(claim->node, cores, now);
    return true;
}

static void drop(GQueue *claims, Claim *claim)
{
    share_release(g_steal_pointer(&claim->node));
    g_queue_unlink(claims, &claim->link);
}

void claims_settle(GQueue *claims, int64_t now)
{
    for (GList *link = claims->head, *next; link; link = next) {
        next = link->next;
        Claim *claim = link->data;
        pay(claim, now);
        if (claim->until <= now)
            drop(claims, claim);
    }
}

void claims_drop(GQueue *claims)
{
    while (claims->head)
        drop(claims, claims->head->data);
}

int64_t claims_next_lapse(const GQueue *claims)
{
    int64_t first = NEVER;
    for (const GList *link = claims->head; link; link = link->next)
        first = MIN(first, ((const Claim *)link->data)->until);
    return first;
}
