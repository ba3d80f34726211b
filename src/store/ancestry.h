/*
 * A materialized view keeps its rows whatever becomes of its sources. So that policies still find
 * it, it is told their new names, and the sources that they themselves are losing.
 */
#pragma once

#include "store/store.h"
#include "table/table.h"

/* True in such an entry of `view_sources`, which the view's query did not read under that name. */
#define SOURCE_INDIRECT "indirect"

/* Before `old` becomes `table`, or with NULL is dropped. */
void ancestry_hand_down(Store *store, const Table *old, const Table *table);
