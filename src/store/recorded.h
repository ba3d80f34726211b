/* Query history, read for a replay. */
#pragma once

#include "store/store.h"
#include "wm/replay/workload.h"

/*
 * Adds up to `limit` queries that were submitted from `from` and before `to`, less those that never
 * got past analysis.
 */
void recorded_load(Store *store, int64_t from, int64_t to, int64_t limit, Workload *workload);
