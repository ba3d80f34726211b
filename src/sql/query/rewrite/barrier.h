/*
 * The engine moves conditions and functions to wherever they are cheapest, so one of them could
 * meet a row that a view hides or a LIMIT drops, and fail on it. A barrier stops all such moves.
 * What is harmless passes it by another way, as a filter of a scan.
 */
#pragma once

#include "sql/query/expr/build.h"
#include "sql/query/tree/query.h"

/* Puts a barrier around each query below `root` that has a LIMIT. */
void barriers_after_limits(Build *build, QueryNode *root);

/* The same for each view. Gives the barriers of those that the user named, as a new array of
 * QueryNode. */
GPtrArray *barriers_around_views(Build *build, QueryNode *root);
