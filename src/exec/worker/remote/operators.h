/* Fills the job's trace from Trino's description of a query. */
#pragma once

#include "base/json.h"

/* A description with no plan changes nothing. Tables of our own `catalog` are named without it. */
void remote_trace_operators(const json_t *query, const char *catalog);
