#include "wm/run/share.h"

#include <math.h>

/* An idle pool with half the machine may run ahead for this long on all cores, times its fraction.
 */
#define CREDIT_US 150000.0
/* A pool that is this far behind, in the same measure, is not just waiting for its next turn. */
#define ARREARS_US 20000.0
/* A capped pool may save up this much of its allowance. */
#define CAP_BURST_US 50000.0
/* What a node without a fraction gets, relative to its busy siblings, so that its queries end. */
#define FLOOR 0.01
/* Under short_first, a query that has used this much CPU weighs half as much as a new one. */
#define SHORT_QUERY_US 50000.0
#define MIN_SHORT_FIRST_WEIGHT 0.002
/*
 * Under fair, a query that has begun keeps its turn this long. A burst of short queries then runs
 * on a few processes, and does not start one for each.
 */
#define FIRST_TURN_US 50000.0
/* Far below where a double would start to lose microseconds. */
#define MAX_CLOCK 1e12
/* Readings of demand, which are noisy counts of threads, are averaged over about this long. */
#define DEMAND_MEMORY_US 10000.0
/*
 * A new query is taken to need every core. If it must wait for its first turn it gets this many, or
 * each serial query of a burst would leave a large machine idle for a tick.
 */
#define LATE_FIRST_GUESS 8
/* Demand is an average of noisy samples: a query this close to fitting is left unconfined. */
#define DEMAND_TOLERANCE 0.25
#define MAX_SHORTFALL 0.9
/* One for the server and one for its client, as each wakes the other before it sleeps. */
#define CLAIM_CORES 2

typedef struct {
    int cores;
    double unclaimed;
    double missed; /* more cores that the queries served would need, to make up for shortfalls */
    int64_t now;
} Allocation;

static ShareNode *child_at(const ShareNode *node, guint index)
{
    return node->active->pdata[index];
}

void share_init_inner(ShareNode *node, ShareNode *parent, double fraction)
{
    *node = (ShareNode){
        .parent = parent,
        .fraction = fraction,
        .vtime = -INFINITY,
        .active = g_ptr_array_new(),
        .cap = UNSET,
        .busy_at = INT64_MIN / 2,
    };
}

void share_clear_inner(ShareNode *node)
{
    g_ptr_array_unref(node->active);
}

static double declared_weight(const ShareNode *node)
{
    if (node->active)
        return node->fraction < FRACTION_TOLERANCE ? 0 : node->fraction;
    if (node->parent->policy != POLICY_SHORT_FIRST)
        return 1;
    return MAX(SHORT_QUERY_US / (SHORT_QUERY_US + (double)node->used_us), MIN_SHORT_FIRST_WEIGHT);
}

/*
 * A larger pool saves up for longer. When two come back from idleness, its short query then runs
 * first, and not by turns with the other's work.
 */
static double credit_of(const ShareNode *node, int cores)
{
    return CREDIT_US * cores * (node->active ? 0.5 + node->fraction : 1);
}

static bool is_active(const ShareNode *node)
{
    return node->active->len || node->claimed;
}

/* The CPU that an older query must be owed before it goes ahead of a new one. */
static double head_start(const ShareNode *node, int cores)
{
    return node->policy == POLICY_SHORT_FIRST ? CREDIT_US * cores / 2 : 0;
}

/*
 * A child that leaves after more than its share would leave the clock ahead of all the others. The
 * clock must still be able to outrun a head start, or new queries would always go first. It never
 * goes back past its start, so the first pool to arrive keeps its credit against the second.
 */
static void rein_in_clock(ShareNode *node, int cores)
{
    double latest = -INFINITY;
    double lead = 2 * head_start(node, cores);
    for (guint i = 0; i < node->active->len; i++) {
        const ShareNode *child = child_at(node, i);
        latest = MAX(latest, child->vtime + (lead > 0 ? lead / declared_weight(child) : 0));
    }
    node->clock = MIN(node->clock, MAX(latest, 0));
}

static void restart_clock(ShareNode *node)
{
    for (guint i = 0; i < node->active->len; i++)
        child_at(node, i)->vtime -= node->clock;
    node->clock = 0;
    node->joins_at_restart = node->joins;
}

/*
 * Where nobody has wanted CPU for a while, all start anew. A shorter lull earns credit only for its
 * length, or a stream of brief statements would come back each time with a pool's full credit.
 */
static void end_lull(ShareNode *node, int cores, int64_t now)
{
    double lull_us = (double)(now - node->busy_at);
    node->busy_at = now;
    if (node->active->len)
        return;
    node->forgiven += node->clock + MIN(lull_us, CREDIT_US) * cores;
    node->clock = 0;
    if (lull_us >= CREDIT_US)
        restart_clock(node);
}

/* A node that is not active has yet to take in the lulls since it was. */
static double present_vtime(const ShareNode *node)
{
    return node->vtime - (node->parent->forgiven - node->forgiven_seen);
}

/* Gives a node that is not active its virtual time among its siblings. */
static void catch_up(ShareNode *node, int cores, int64_t now)
{
    ShareNode *parent = node->parent;
    double credit = credit_of(node, cores);
    end_lull(parent, cores, now);
    if (parent->active->len)
        rein_in_clock(parent, cores);
    if (!node->active)
        node->vtime = parent->clock;
    else if (node->joined < parent->joins_at_restart)
        node->vtime = parent->clock - credit;
    else
        node->vtime = MAX(present_vtime(node), parent->clock - credit);
    node->forgiven_seen = parent->forgiven;
    node->joined = parent->joins++;
}

static void activate(ShareNode *node, int cores, int64_t now)
{
    ShareNode *parent = node->parent;
    if (!is_active(parent) && parent->parent)
        activate(parent, cores, now);
    catch_up(node, cores, now);
    g_ptr_array_add(parent->active, node);
}

void share_join(ShareNode *leaf, ShareNode *parent, int cores, int64_t now)
{
    leaf->parent = parent;
    activate(leaf, cores, now);
}

static void deactivate(ShareNode *node)
{
    for (; node->parent; node = node->parent) {
        g_ptr_array_remove(node->parent->active, node);
        if (is_active(node->parent))
            break;
    }
}

void share_leave(ShareNode *leaf)
{
    deactivate(leaf);
    leaf->parent = NULL;
    leaf->weight = 0;
}

void share_claim(ShareNode *node, int cores, int64_t now)
{
    if (!is_active(node))
        activate(node, cores, now);
    node->claimed = true;
}

void share_release(ShareNode *node)
{
    node->claimed = false;
    node->held = 0;
    if (!is_active(node))
        deactivate(node);
}

static void charge_active(ShareNode *node, int64_t cpu_us)
{
    if (node->weight <= 0)
        return;
    node->vtime += (double)cpu_us / node->weight;
    /* Without this, a stream of tiny queries would hold the clock still and starve old ones. */
    node->parent->clock += (double)cpu_us / node->parent->active_weight;
}

void share_charge(ShareNode *leaf, int64_t cpu_us)
{
    leaf->used_us += cpu_us;
    for (ShareNode *node = leaf; node->parent; node = node->parent) {
        if (node->cap != UNSET)
            node->budget_us -= (double)cpu_us;
        charge_active(node, cpu_us);
    }
}

int64_t share_charge_claim(ShareNode *node, int64_t spell_us)
{
    int64_t held_us = llround(node->held * (double)spell_us);
    for (; node->parent; node = node->parent)
        charge_active(node, held_us);
    return held_us;
}

static void refill(ShareNode *node, int cores, int64_t now)
{
    double rate = node->cap * cores;
    node->budget_us += rate * (double)(now - node->refilled_at);
    node->budget_us = MIN(node->budget_us, rate * CAP_BURST_US);
    node->refilled_at = now;
}

static void charge_inactive(ShareNode *node, int64_t cpu_us, int cores, int64_t now)
{
    ShareNode *parent = node->parent;
    double weight = declared_weight(node);
    catch_up(node, cores, now);
    node->vtime += (double)cpu_us / (weight > 0 ? weight : FLOOR);
    /* It kept nobody waiting, so it owes nothing, and the others gain credit. */
    if (!parent->active->len)
        parent->clock = MAX(parent->clock, node->vtime);
}

void share_charge_inner(ShareNode *node, int64_t cpu_us, int cores, int64_t now)
{
    for (; node->parent; node = node->parent) {
        if (node->cap != UNSET) {
            refill(node, cores, now);
            node->budget_us -= (double)cpu_us;
        }
        if (is_active(node))
            charge_active(node, cpu_us);
        else
            charge_inactive(node, cpu_us, cores, now);
    }
}

int64_t share_cap_delay(ShareNode *node, int cores, int64_t now)
{
    double delay_us = 0;
    for (; node; node = node->parent) {
        if (node->cap == UNSET)
            continue;
        refill(node, cores, now);
        delay_us = MAX(delay_us, -node->budget_us / (node->cap * cores));
    }
    return (int64_t)ceil(MIN(delay_us, G_USEC_PER_SEC));
}

static bool has_sibling_ahead(const ShareNode *node)
{
    const ShareNode *parent = node->parent;
    if (!is_active(node) && node->joined < parent->joins_at_restart)
        return false;
    for (guint i = 0; i < parent->active->len; i++)
        if (child_at(parent, i)->is_served && child_at(parent, i)->vtime < present_vtime(node))
            return true;
    return false;
}

bool share_is_outranked(const ShareNode *node)
{
    bool is_behind = false;
    for (; node->parent; node = node->parent)
        is_behind = is_behind || has_sibling_ahead(node);
    return is_behind && node->is_crowded;
}

/* After a long pause only the new reading counts, or rare turns would never correct a guess. */
void share_observe_demand(ShareNode *leaf, double threads, int64_t now)
{
    double kept = exp((double)(leaf->demand_at - now) / DEMAND_MEMORY_US);
    leaf->demand = threads + kept * (leaf->demand - threads);
    leaf->demand_at = now;
}

static void weigh_children(ShareNode *node, int cores)
{
    double declared = 0;
    for (guint i = 0; i < node->active->len; i++)
        declared += declared_weight(child_at(node, i));
    node->active_weight = 0;
    for (guint i = 0; i < node->active->len; i++) {
        ShareNode *child = child_at(node, i);
        child->weight = declared_weight(child);
        if (child->weight <= 0)
            child->weight = FLOOR * (declared > 0 ? declared : 1);
        node->active_weight += child->weight;
        bool by_cpu = node->policy == POLICY_SHORT_FIRST;
        double credit = credit_of(child, cores) / (by_cpu ? child->weight : 1);
        child->vtime = MAX(child->vtime, node->clock - credit);
        /* A tick moves a light query's virtual time far, so its lag is compared as CPU. */
        child->rank = by_cpu
                          ? child->weight * (child->vtime - node->clock - head_start(node, cores))
                          : child->vtime;
    }
}

static bool is_in_first_turn(const ShareNode *node)
{
    return node->used_us > 0 && (double)node->used_us < FIRST_TURN_US * MAX(node->demand, 1);
}

/* Under fifo, an analysis or a SHOW TABLES would otherwise wait for the end of every older query.
 */
static bool is_brief_and_slotless(const ShareNode *node)
{
    return node->is_slotless && (double)node->used_us < FIRST_TURN_US;
}

static int serving_order(const void *a, const void *b)
{
    const ShareNode *left = *(ShareNode *const *)a;
    const ShareNode *right = *(ShareNode *const *)b;
    Policy policy = left->parent->policy;
    if (policy == POLICY_FAIR && is_in_first_turn(left) != is_in_first_turn(right))
        return is_in_first_turn(left) ? -1 : 1;
    if (policy == POLICY_FIFO && is_brief_and_slotless(left) != is_brief_and_slotless(right))
        return is_brief_and_slotless(left) ? -1 : 1;
    if (policy != POLICY_FIFO && left->rank != right->rank)
        return left->rank < right->rank ? -1 : 1;
    if (left->weight != right->weight)
        return left->weight > right->weight ? -1 : 1;
    return left->joined < right->joined ? -1 : 1;
}

static bool within_cap(ShareNode *node, const Allocation *allocation)
{
    if (node->cap == UNSET)
        return true;
    refill(node, allocation->cores, allocation->now);
    return node->budget_us > 0;
}

static void serve_leaf(ShareNode *leaf, Allocation *allocation, bool allowed)
{
    double demand = MIN(leaf->demand, allocation->cores);
    if (!allowed || leaf->is_held || allocation->unclaimed < 0.5) {
        leaf->granted = 0;
        if (!leaf->used_us)
            leaf->demand = MIN(leaf->demand, LATE_FIRST_GUESS);
    } else if (demand <= allocation->unclaimed + DEMAND_TOLERANCE) {
        leaf->granted = allocation->cores;
        allocation->unclaimed -= demand;
        allocation->missed += demand / (1 - MIN(leaf->shortfall, MAX_SHORTFALL)) - demand;
    } else {
        leaf->granted = (int)lround(allocation->unclaimed);
        allocation->unclaimed = 0;
    }
}

/* What its queries have taken already counts towards the claim. */
static void serve_claim(ShareNode *node, Allocation *allocation, double taken, bool allowed)
{
    node->held = allowed ? MAX(MIN(CLAIM_CORES - taken, allocation->unclaimed), 0) : 0;
    allocation->unclaimed -= node->held;
}

/*
 * A pool lends the cores that it has no threads for. But while other programs starve the threads
 * that it has, it does not have all that it can use, and lends only what keeps it from arrears.
 */
static void withhold_if_starved(const ShareNode *node, Allocation *allocation, double missed_before)
{
    if (!node->active || node->vtime >= node->parent->clock - ARREARS_US * allocation->cores)
        return;
    allocation->unclaimed -= ceil(allocation->missed - missed_before - DEMAND_TOLERANCE);
    allocation->missed = missed_before;
}

/* Returns whether any query under `node` may run. */
static bool serve(ShareNode *node, Allocation *allocation, bool allowed)
{
    if (!node->active) {
        serve_leaf(node, allocation, allowed);
        node->is_denied = !node->granted;
        return !node->is_denied;
    }
    node->busy_at = allocation->now;
    allowed = within_cap(node, allocation) && allowed;
    rein_in_clock(node, allocation->cores);
    if (node->clock > MAX_CLOCK)
        restart_clock(node);
    weigh_children(node, allocation->cores);
    g_ptr_array_sort(node->active, serving_order);

    bool served = false;
    double unclaimed_before = allocation->unclaimed;
    for (guint i = 0; i < node->active->len; i++) {
        ShareNode *child = child_at(node, i);
        double missed_before = allocation->missed;
        if (serve(child, allocation, allowed)) {
            withhold_if_starved(child, allocation, missed_before);
            node->clock = MAX(node->clock, child->vtime);
            served = true;
        }
    }
    if (node->claimed)
        serve_claim(node, allocation, unclaimed_before - allocation->unclaimed, allowed);
    node->is_served = served || node->held > 0;
    return node->is_served;
}

void share_allocate(ShareNode *root, int cores, int64_t now)
{
    Allocation allocation = {.cores = cores, .unclaimed = cores, .now = now};
    if (root->active->len)
        serve(root, &allocation, true);
    root->is_crowded = allocation.unclaimed < 0.5;
}

bool share_is_capped(const ShareNode *leaf)
{
    for (const ShareNode *node = leaf->parent; node; node = node->parent)
        if (node->cap != UNSET)
            return true;
    return false;
}
