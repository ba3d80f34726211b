/*
 * Divides cores among running queries by hierarchical virtual time.
 *
 * Pools form a tree whose leaves are queries. A node's virtual time is the CPU that it has used
 * divided by its weight, so among siblings the one with the least is the furthest behind its share
 * and is served first.
 */
#pragma once

#include "wm/plan/plan.h"

typedef struct ShareNode ShareNode;

struct ShareNode {
    ShareNode *parent;
    double fraction; /* of the parent; 0 gets only the floor */
    double weight;   /* the fraction as it counts among the siblings that are active now */
    double vtime;
    double forgiven_seen; /* the parent's `forgiven`, when this was last active */
    double rank;          /* among its siblings, the lowest is served first */
    uint64_t joined;      /* order of becoming active under the parent */

    /* An inner node. */
    GPtrArray *active; /* the children that have a running query */
    double active_weight;
    double clock;    /* the virtual time at which children are being served */
    double forgiven; /* the virtual time that lulls have taken off all children */
    uint64_t joins;
    uint64_t joins_at_restart; /* children that joined before then bring back no debt */
    Policy policy;
    double cap;       /* a fraction of all cores, or UNSET */
    double budget_us; /* CPU that the cap still allows */
    int64_t refilled_at;
    bool claimed;    /* it wants cores, and is active, even with no query; see claim.h */
    double held;     /* the cores that it was given for that, and that its queries do not use */
    int64_t busy_at; /* when a child last wanted or used CPU */
    bool is_served;  /* a query under it was granted cores */
    bool is_crowded; /* of the root: no core was left over */

    /* A leaf. */
    double demand; /* cores that it could use */
    int64_t demand_at;
    double shortfall; /* the part of a core that it asks for and other programs get */
    int64_t used_us;
    int granted;    /* 0 pauses it; all the cores leaves it alone */
    bool is_held;   /* something other than CPU keeps it from running */
    bool is_denied; /* it was last weighed, and granted none */
    bool is_slotless;

    /* For a replay, in cores: what it could use, and what it gets on average. */
    double appetite;
    double flow;
};

void share_init_inner(ShareNode *node, ShareNode *parent, double fraction);
void share_clear_inner(ShareNode *node);

void share_join(ShareNode *leaf, ShareNode *parent, int cores, int64_t now);
void share_leave(ShareNode *leaf);
void share_charge(ShareNode *leaf, int64_t cpu_us);

/* For CPU that is no leaf's. The node need not be active. */
void share_charge_inner(ShareNode *node, int64_t cpu_us, int cores, int64_t now);

/* How long the caps on an inner node and above it allow nothing. */
int64_t share_cap_delay(ShareNode *node, int cores, int64_t now);

/* Whether all cores are taken, and some by work that is owed them before this inner node's. */
bool share_is_outranked(const ShareNode *node);

void share_observe_demand(ShareNode *leaf, double threads, int64_t now);

/* These take an inner node. */
void share_claim(ShareNode *node, int cores, int64_t now);
void share_release(ShareNode *node);

/* Returns the CPU that its claim kept from others over the spell. That counts towards no cap. */
int64_t share_charge_claim(ShareNode *node, int64_t spell_us);

/* Sets `granted` on every leaf. */
void share_allocate(ShareNode *root, int cores, int64_t now);

bool share_is_capped(const ShareNode *leaf);
