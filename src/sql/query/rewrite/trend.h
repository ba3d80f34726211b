/* Conditions that hold for one stretch of a TIMESTAMP column's values, which an index can seek. */
#pragma once

#include "sql/query/tree/expr.h"

/* The condition holds only where the measure is between two constants, or equal to one. */
typedef struct {
    const Expr *measure; /* NULL for a condition that has none */
    bool falls;          /* as the column rises; otherwise it never does */
    const Expr *least;   /* either may be NULL */
    const Expr *most;
} Trend;

Trend trend_of(const Expr *condition);
