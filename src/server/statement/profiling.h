/* SHOW PROFILE, and EXPLAIN ANALYZE, which runs a statement and then shows its profile. */
#pragma once

#include "server/run/stages.h"

extern const StatementType profiling_show, profiling_query, profiling_write;
