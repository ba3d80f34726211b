/*
 * Searches query history, in steps of bounded length. Each facet but the kind has an index of its
 * value and the time, so the rows of one value, a *run*, are read in the order of time. A sort goes
 * from run to run. Where the filters leave few rows, it reads those and sorts them instead.
 */
#pragma once

#include "store/criteria.h"
#include "store/store.h"

/* One step, as /status/history gives it. Call it inside a reader's transaction, which it renews. */
json_t *search_history(Store *store, const Criteria *criteria);
