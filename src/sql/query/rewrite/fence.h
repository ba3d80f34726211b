/*
 * The engine moves conditions and functions to wherever they are cheapest, so one of them could
 * meet a row that a view hides or a LIMIT drops, and fail on it. A fence stops all such moves. What
 * is harmless passes it by another way, as a filter of a scan.
 */
#pragma once

#include "sql/query/expr/build.h"
#include "sql/query/tree/query.h"

/* Puts a fence around each query below `root` that has a LIMIT. */
void fence_limits(Build *build, QueryNode *root);

/* The same for each view. Gives the fences of those that the user named, as a new array of
 * QueryNode. */
GPtrArray *fence_views(Build *build, QueryNode *root);
