/*
 * A barrier costs the engine its statistics and dictionaries. A query that only tests, adds up and
 * sorts the columns of one restricted table needs none, as nothing in it could fail on a hidden
 * row.
 */
#pragma once

#include "sql/query/tree/query.h"

/* The source of that table if the whole statement is such a query, or else NULL. */
const Source *exposure_find_harmless(const QueryNode *root);
