/* What is known of one pool: its state now, and its sums since the server started. */
#pragma once

#include "base/json.h"
#include "exec/engine.h"
#include "wm/run/query.h"

/* Pools past this many are summed under OTHER_POOLS. */
#define MAX_LEDGER_POOLS 500
#define OTHER_POOLS "<other>"
#define UNMANAGED_POOL "<unmanaged>"

#define CHART_SECONDS 300
#define BUCKET_COUNT 15

/* The upper bounds of a histogram's buckets. */
extern const int64_t bucket_bounds_ms[BUCKET_COUNT];

typedef struct {
    int64_t buckets[BUCKET_COUNT]; /* not cumulative */
    int64_t count;
    int64_t sum_ms;
} Histogram;

/* CPU seconds in each of the last seconds of the monotonic clock, and in the present one. */
typedef struct {
    float seconds[CHART_SECONDS + 1];
    int64_t newest;
} Trace;

typedef struct {
    double running, queued, paused, parallelism;
    double configured_share, measured_share;
    double memory_reserved, memory_used, memory_limit; /* a limit of 0 is none */
    double longest_wait_seconds;
} Gauges;

typedef struct {
    double read, s3_read, hdfs_read, cache_hit, spilled;
} ByteSums;

typedef struct {
    double cpu_seconds, rows_returned;
    ByteSums bytes;
    ByteSums open_bytes; /* of the statements whose amounts anyone may know */
} Sums;

typedef struct {
    char *path;
    bool is_live; /* it is in the active plan, so it has gauges */
    Gauges now;
    Sums sums;
    int64_t ended[QUERY_STATE_COUNT];
    int64_t ended_on[ENGINE_KINDS];
    int64_t firings[ACTION_COUNT];
    Histogram duration, queue_wait;
    Trace cpu;
} PoolFigures;

/* Count a row of SYS.WM_QUERY_HISTORY, but for its CPU, or one of SYS.WM_TRIGGER_EVENTS. */
void figures_count_query(PoolFigures *pool, const json_t *row);
void figures_count_firing(PoolFigures *pool, const json_t *row);

/* Spreads CPU evenly over the time in which it was used. Times are microseconds. */
void trace_add(Trace *trace, double cpu_seconds, int64_t from, int64_t to);

/* The cores in use in each whole second before `now`, oldest first. */
void trace_read(const Trace *trace, int64_t now, double cores[CHART_SECONDS]);
