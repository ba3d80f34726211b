#include "wm/replay/throttle.h"

#include <math.h>

/* Rounding must not leave a crumb of the burst, to be spent in an event of its own. */
#define SPENT_PART 0.99

static double earning(const RateNode *node)
{
    return (double)node->rate / G_USEC_PER_SEC;
}

static bool is_spent(const RateNode *node)
{
    return node->rate != UNSET && node->spent >= SPENT_PART * earning(node) * RATE_BURST_US;
}

static void find_room(RateNode *node)
{
    bool is_leaf = rate_is_leaf(node);
    node->room = is_leaf ? node->appetite : 0;
    node->weight = is_leaf ? 1 : rate_weight(node);
    for (const GList *link = node->active.head; link; link = link->next) {
        find_room(link->data);
        node->room += ((RateNode *)link->data)->room;
    }
    if (!is_leaf && is_spent(node))
        node->room = MIN(node->room, earning(node));
}

static void set_flow(RateNode *leaf, double part)
{
    leaf->flow = part;
}

void throttle_divide(RateNode *root)
{
    find_room(root);
    rate_pour(root, root->room, set_flow);
}

double throttle_add_up(RateNode *root)
{
    double lasts_us = INFINITY;
    if (rate_is_leaf(root))
        return lasts_us;
    root->flow = 0;
    for (const GList *link = root->active.head; link; link = link->next) {
        lasts_us = fmin(lasts_us, throttle_add_up(link->data));
        root->flow += ((RateNode *)link->data)->flow;
    }
    if (root->rate == UNSET || is_spent(root) || root->flow <= earning(root))
        return lasts_us;
    return fmin(lasts_us,
                (earning(root) * RATE_BURST_US - root->spent) / (root->flow - earning(root)));
}

void throttle_advance(RateNode *node, int64_t time_us)
{
    double flow = node->active.length ? node->flow : 0;
    node->spent = CLAMP(node->spent + (flow - earning(node)) * (double)time_us, 0,
                        earning(node) * RATE_BURST_US);
}
