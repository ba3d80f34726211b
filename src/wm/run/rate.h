/*
 * Holds pools to a rate of bytes. Reading and writing have a tree each, whose leaves are queries.
 *
 * A node with a rate earns a balance as time passes. The balance is dealt to the queries beneath it
 * as credit, which they may move without asking. Work that cannot wait for credit overdraws, and
 * its pool carries the debt.
 */
#pragma once

#include "wm/run/share.h"

typedef struct RateNode RateNode;

struct RateNode {
    RateNode *parent; /* NULL for the root, and where no rate applies */
    GList link;       /* among the parent's active children */
    double eagerness; /* 1 while it uses all that it is given, and less the longer it does not */
    double weight;    /* this and the next are of the deal under way */
    double room;

    /* An inner node. */
    const ShareNode *terms; /* its fraction */
    const char *path;
    int64_t rate; /* bytes a second, or UNSET */
    double balance;
    int64_t refilled_at;
    GQueue active;

    /* A leaf. */
    int64_t moved; /* in its whole life */
    int64_t credit;
    bool is_stalled;   /* at the last reading, it was waiting for credit */
    bool is_overdrawn; /* it moved more than its credit, and has had none since */

    /* For a replay, in bytes a microsecond: what a leaf could move, and what a node does. */
    double appetite;
    double flow;
    double spent; /* of an inner node's burst */
};

/* A pool may save up what it earns in this long, which is 5% of what it moves in five seconds. */
#define RATE_BURST_US 250000.0

void rate_init_root(RateNode *root);

/* `terms` and `path` must outlive it. */
void rate_init_inner(RateNode *node, RateNode *root, RateNode *parent, const ShareNode *terms,
                     const char *path, int64_t rate);

/* A pool's savings and debts outlast a change of plan. */
void rate_inherit(RateNode *node, const RateNode *predecessor);

/* Both do nothing under a parent to which no rate applies. */
void rate_join(RateNode *leaf, RateNode *parent);
void rate_leave(RateNode *leaf);

/* Takes in a reading. Bytes that a leaf moved while it had not joined are owed by `payer`. */
void rate_charge(RateNode *leaf, RateNode *payer, int64_t moved, bool is_stalled, int64_t now);

/* Takes back the credit that is unused. Every leaf must just have been read. */
void rate_recall(RateNode *root);

/* Gives credit to the leaves that have none. */
void rate_deal(RateNode *root, int64_t now);

/* Divides an amount by the `weight` of each node beneath this one, and gives none over its `room`.
 */
void rate_pour(RateNode *node, double amount, void (*give)(RateNode *leaf, double part));

bool rate_is_leaf(const RateNode *node);
double rate_weight(const RateNode *inner);

/* What a leaf may have moved in its life before it must wait, or NO_CEILING. */
int64_t rate_ceiling(const RateNode *leaf);

/* Of the pools with a rate above a leaf, the one that has the least left. NULL if there is none. */
const RateNode *rate_poorest(const RateNode *leaf);
