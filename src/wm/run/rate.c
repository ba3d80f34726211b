#include "wm/run/rate.h"

#include <math.h>

#include "base/valve.h"

/* The rest is kept for queries that begin before the next deal. */
#define DEALT_PART 0.5
#define MIN_EAGERNESS (1.0 / 64)
/* The weight of a pool without a fraction. */
#define FLOOR 0.01

void rate_init_root(RateNode *root)
{
    static const ShareNode whole = {.fraction = 1};
    *root = (RateNode){.terms = &whole, .rate = UNSET};
}

void rate_init_inner(RateNode *node, RateNode *root, RateNode *parent, const ShareNode *terms,
                     const char *path, int64_t rate)
{
    *node = (RateNode){.link.data = node, .terms = terms, .path = path, .rate = rate};
    if (parent && parent->parent)
        node->parent = parent;
    else if (rate != UNSET)
        node->parent = root;
    node->balance = INFINITY;
}

/* A debt shrinks with the rate, or a lower one could make it last for days. */
void rate_inherit(RateNode *node, const RateNode *predecessor)
{
    if (node->rate == UNSET || predecessor->rate == UNSET)
        return;
    node->balance = predecessor->balance * (double)MIN(node->rate, predecessor->rate) /
                    (double)predecessor->rate;
    node->refilled_at = predecessor->refilled_at;
}

bool rate_is_leaf(const RateNode *node)
{
    return !node->terms;
}

double rate_weight(const RateNode *inner)
{
    return MAX(inner->terms->fraction, FLOOR);
}

static double burst_of(const RateNode *node)
{
    return (double)node->rate * RATE_BURST_US / G_USEC_PER_SEC;
}

static void refill(RateNode *node, int64_t now)
{
    node->balance += (double)node->rate * (double)(now - node->refilled_at) / G_USEC_PER_SEC;
    node->balance = MIN(node->balance, burst_of(node));
    node->refilled_at = now;
}

static void debit(RateNode *node, int64_t bytes)
{
    for (; node; node = node->parent)
        if (node->rate != UNSET)
            node->balance -= (double)bytes;
}

void rate_join(RateNode *leaf, RateNode *parent)
{
    if (!parent->parent)
        return;
    leaf->parent = parent;
    leaf->link.data = leaf;
    leaf->eagerness = 1;
    for (RateNode *node = leaf; node->parent; node = node->parent) {
        g_queue_push_tail_link(&node->parent->active, &node->link);
        if (node->parent->active.length > 1)
            break;
    }
}

static void take_back_credit(RateNode *leaf)
{
    debit(leaf->parent, -leaf->credit);
    leaf->credit = 0;
}

void rate_leave(RateNode *leaf)
{
    take_back_credit(leaf);
    for (RateNode *node = leaf; node->parent; node = node->parent) {
        g_queue_unlink(&node->parent->active, &node->link);
        if (node->parent->active.length)
            break;
    }
    leaf->parent = NULL;
}

void rate_charge(RateNode *leaf, RateNode *payer, int64_t moved, bool is_stalled, int64_t now)
{
    int64_t bytes = MAX(moved - leaf->moved, 0);
    int64_t covered = MIN(bytes, leaf->credit);
    leaf->moved += bytes;
    leaf->credit -= covered;
    leaf->is_stalled = is_stalled && !leaf->credit;
    if (bytes > covered && payer && payer->parent) {
        for (RateNode *node = payer; node; node = node->parent)
            if (node->rate != UNSET)
                refill(node, now);
        debit(payer, bytes - covered);
        leaf->is_overdrawn = true;
    }
}

void rate_recall(RateNode *root)
{
    for (const GList *link = root->active.head; link; link = link->next) {
        RateNode *child = link->data;
        if (!rate_is_leaf(child)) {
            rate_recall(child);
            continue;
        }
        child->eagerness = child->credit ? MAX(child->eagerness / 2, MIN_EAGERNESS) : 1;
        take_back_credit(child);
    }
}

/* Works out how much each node could take, and how strong its claim is. */
static void survey(RateNode *node, int64_t now)
{
    if (rate_is_leaf(node)) {
        node->room = node->credit ? 0 : INFINITY;
        node->weight = node->eagerness;
        return;
    }
    node->room = 0;
    node->eagerness = MIN_EAGERNESS;
    for (const GList *link = node->active.head; link; link = link->next) {
        RateNode *child = link->data;
        survey(child, now);
        node->room += child->room;
        node->eagerness = MAX(node->eagerness, child->eagerness);
    }
    node->weight = rate_weight(node) * node->eagerness;
    if (node->rate != UNSET) {
        refill(node, now);
        node->room = MIN(node->room, MAX(node->balance, 0) * DEALT_PART);
    }
}

static int by_room_for_weight(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    const RateNode *left = a;
    const RateNode *right = b;
    double ours = left->room / left->weight;
    double theirs = right->room / right->weight;
    return (ours > theirs) - (ours < theirs);
}

static void grant(RateNode *leaf, double part)
{
    int64_t bytes = (int64_t)part;
    leaf->credit += bytes;
    leaf->is_overdrawn &= !bytes;
    debit(leaf->parent, bytes);
}

/* Children with little room go first, so that what they leave is shared by the others. */
void rate_pour(RateNode *node, double amount, void (*give)(RateNode *leaf, double part))
{
    if (rate_is_leaf(node)) {
        give(node, amount);
        return;
    }
    g_queue_sort(&node->active, by_room_for_weight, NULL);
    double weights = 0;
    for (const GList *link = node->active.head; link; link = link->next)
        weights += ((RateNode *)link->data)->weight;
    for (const GList *link = node->active.head; link; link = link->next) {
        RateNode *child = link->data;
        double part = MIN(child->room, amount * MIN(child->weight / weights, 1));
        rate_pour(child, part, give);
        amount -= part;
        weights -= child->weight;
    }
}

void rate_deal(RateNode *root, int64_t now)
{
    for (const GList *link = root->active.head; link; link = link->next) {
        RateNode *top = link->data;
        survey(top, now);
        rate_pour(top, top->room, grant);
    }
}

int64_t rate_ceiling(const RateNode *leaf)
{
    return leaf->parent ? leaf->moved + leaf->credit : NO_CEILING;
}

const RateNode *rate_poorest(const RateNode *leaf)
{
    const RateNode *poorest = NULL;
    for (const RateNode *node = leaf->parent; node; node = node->parent)
        if (node->rate != UNSET && (!poorest || node->balance < poorest->balance))
            poorest = node;
    return poorest;
}
