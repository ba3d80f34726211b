/* The engine's SQL that converts between an instant, held as a TIMESTAMP in UTC, and local time. */
#pragma once

#include "sql/query/expr/expr.h"

/* Each gives a new string. In UTC that is `sql` itself, so filters still reach the scan. */
char *zoned_local_sql(const Zone *zone, const char *sql);
char *zoned_instant_sql(const Zone *zone, const char *sql);

/* What the session's clocks show at the instant, which becomes the build's origin. */
const Expr *zoned_constant(Build *build, int64_t instant);

/* A cast to STRING for time travel. A time that comes twice is the one nearer the origin. */
const Expr *zoned_moment_text(Build *build, const Expr *value);
