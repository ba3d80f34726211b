/* Finds the conditions that may also be applied to a scan, so that it can skip files or rows. */
#pragma once

#include "sql/query/rewrite/trend.h"
#include "sql/query/tree/query.h"

/* A condition that holds only where a column, as it is stored, compares so with constants. */
typedef struct {
    const char *op; /* = <> < <= > >= BETWEEN IN, IS NULL or IS NOT NULL; NULL for no such test */
    Exprs values;   /* of the column's type */
} ColumnTest;

/* Rows of the scan that fail the condition cannot change the result. */
typedef struct {
    guint scan;
    const Expr *condition;
    GPtrArray *columns; /* those that it reads */
    GPtrArray *names;   /* the table's, for each of those */
    ColumnTest test;
    GPtrArray *choices;  /* NULL, or the values of a test that was written with OR */
    Trend trend;         /* only for a SYS view, and where there is no test */
    guint copies;        /* how many scans the condition may go to */
    bool passed_barrier; /* it came through the barrier of a view */
    bool
        partitions_only; /* that view can fail, and what avoids the failure would spell out a row */
} Pushdown;

/* A new array. The conditions nearest to a scan come first. */
GPtrArray *pushdown_find(const QueryNode *root);
