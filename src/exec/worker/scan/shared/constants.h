/* The constants of a scan's filters, for those who skip by them outside the engine. */
#pragma once

#include "exec/worker/runtime/duck.h"
#include "table/filter.h"
#include "table/table.h"

/* Fills in the `texts` of the ScanFilters that lack them, as far as the engine can tell. */
void constants_spell(Duck *duck, const Table *table, const GPtrArray *filters);
