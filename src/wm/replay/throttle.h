/*
 * The bytes that each running query moves on average under its pools' rates. A pool runs free until
 * it has spent its burst, and then at its rate.
 */
#pragma once

#include "wm/run/rate.h"

/* Sets `flow` on every leaf, from its `appetite`. */
void throttle_divide(RateNode *root);

/* Sums the leaves' flows, which the caller may have lowered. Returns how long they can last. */
double throttle_add_up(RateNode *root);

/* Lets time pass for a pool that has a rate, whether or not it has queries. */
void throttle_advance(RateNode *node, int64_t time_us);
