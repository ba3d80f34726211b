/* The usual ills of a query, as its profile shows them. */
#pragma once

#include "base/json.h"

#define ILL_SMALL_FILES "small_files"
#define ILL_NO_PRUNING "no_pruning"
#define ILL_SPILL "spill"
#define ILL_EXPLODING_JOIN "exploding_join"
#define ILL_SLOW_READER "slow_reader"

#define SLOW_READER_ADVICE "fetching faster, fewer rows, or a larger spool_query_disk"

/* A new array of {ill, text, advice}. The advice completes "... would help". */
json_t *ills_of(const json_t *profile);
