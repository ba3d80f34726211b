/* Instants, as the session's clocks show them. */
#pragma once

#include "sql/query/expr/expr.h"

/* What the session's clocks show at the instant, which becomes the build's origin. */
const Expr *zoned_constant(Build *build, int64_t instant);

/* A cast to STRING for time travel. A time that comes twice is the one nearer the origin. */
const Expr *zoned_moment_text(Build *build, const Expr *value);
