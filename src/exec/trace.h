/*
 * What an engine has done so far for one job: its operators, and the tables that they read. It lies
 * on the page that the executor shares with the server, so it outlasts a pause or a kill. It holds
 * no literal, path or value.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define TRACE_MAX_OPERATORS 128
#define TRACE_MAX_TABLES 32
#define TRACE_MAX_NAME 256
#define TRACE_NONE (-1)

/* clang-format off */
#define OPERATORS(OPERATOR) \
    OPERATOR(OTHER,      "other")      OPERATOR(SCAN,       "scan")             \
    OPERATOR(FILTER,     "filter")     OPERATOR(JOIN,       "join")             \
    OPERATOR(LEFT_JOIN,  "left join")  OPERATOR(RIGHT_JOIN, "right join")       \
    OPERATOR(FULL_JOIN,  "full join")  OPERATOR(SEMI_JOIN,  "semi join")        \
    OPERATOR(ANTI_JOIN,  "anti join")  OPERATOR(CROSS_JOIN, "cross join")       \
    OPERATOR(RANGE_JOIN, "range join") OPERATOR(LOOP_JOIN,  "nested loop join") \
    OPERATOR(AGGREGATE,  "aggregate")  OPERATOR(SORT,       "sort")             \
    OPERATOR(TOP_N,      "top-n")      OPERATOR(LIMIT,      "limit")            \
    OPERATOR(WINDOW,     "window")     OPERATOR(UNION,      "union")            \
    OPERATOR(EXPLODE,    "explode")    OPERATOR(SAMPLE,     "sample")           \
    OPERATOR(VALUES,     "values")     OPERATOR(KEEP,       "keep rows")        \
    OPERATOR(KEPT,       "kept rows")  OPERATOR(WRITE,      "write")            \
    OPERATOR(EXCHANGE,   "exchange")

#define OPERATOR_KIND(kind, name) OPERATOR_##kind,
typedef enum { OPERATORS(OPERATOR_KIND) OPERATOR_KINDS } OperatorKind;
#undef OPERATOR_KIND
/* clang-format on */

/* Times are summed over threads. */
typedef struct {
    uint8_t kind;
    uint8_t depth;
    int8_t table;      /* of a scan; or TRACE_NONE */
    bool lacks_inputs; /* there was no room for them all */
    int64_t rows;      /* that it gave; not counted where they are just those that it got */
    int64_t own_ns;
    int64_t compute_ns; /* for the expressions that were then worked out on its rows */
} TracedOperator;

typedef enum {
    FIGURE_FILES_READ,
    FIGURE_FILES_SKIPPED,
    FIGURE_PARTITIONS_READ,
    FIGURE_PARTITIONS_SKIPPED,
    FIGURE_PARTITIONS_SKIPPED_AT_LEAST, /* where some were turned down without being listed */
    FIGURE_FILE_BYTES,
    FIGURE_SPLITS, /* this and the next come from a cluster */
    FIGURE_BYTES_READ,
    FIGURE_KINDS
} ScanFigure;

typedef struct {
    char name[TRACE_MAX_NAME];
    int scans;
    int told[FIGURE_KINDS]; /* by how many of those; a figure is known if all have told it */
    int64_t figures[FIGURE_KINDS];
} TracedTable;

/* An entry is filled before it is counted. */
typedef struct {
    int operator_count;
    int table_count;
    TracedOperator operators[TRACE_MAX_OPERATORS]; /* trees, each operator before its inputs */
    TracedTable tables[TRACE_MAX_TABLES];
} JobTrace;

/* From a trace that another process may be writing. The copy's counts and names are in bounds. */
void trace_copy(JobTrace *copy, const JobTrace *shared);
