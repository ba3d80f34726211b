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
};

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

/* What a leaf may have moved in its life before it must wait, or NO_CEILING. */
int64_t rate_ceiling(const RateNode *leaf);

/* The pool whose rate a leaf is waiting on, or NULL. */
const RateNode *rate_holder(const RateNode *leaf);
