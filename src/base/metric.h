/*
 * What is measured of a query. An executor counts these on its page, the scheduler keeps the
 * highest reading of each, and triggers and SYS views read that.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Which rows of the SYS views have a metric. */
typedef enum { SHOWN_NOWHERE, SHOWN_IN_HISTORY, SHOWN_LIVE_TOO } MetricShown;

/* Each has a name, a column and the rows with it, and whether only a cluster reports it. */
/* clang-format off */
#define METRICS(METRIC) \
    METRIC(ELAPSED_MS,         "elapsed_ms",         SHOWN_NOWHERE,    false) \
    METRIC(QUEUE_MS,           "queue_ms",           SHOWN_LIVE_TOO,   false) \
    METRIC(EXECUTION_MS,       "execution_ms",       SHOWN_LIVE_TOO,   false) \
    METRIC(CPU_MS,             "cpu_ms",             SHOWN_LIVE_TOO,   false) \
    METRIC(PEAK_MEMORY,        "peak_memory_bytes",  SHOWN_LIVE_TOO,   false) \
    METRIC(BYTES_READ,         "bytes_read",         SHOWN_LIVE_TOO,   false) \
    METRIC(SPILLED_BYTES,      "spilled_bytes",      SHOWN_LIVE_TOO,   false) \
    METRIC(ROWS_RETURNED,      "rows_returned",      SHOWN_LIVE_TOO,   false) \
    METRIC(INPUT_FILES,        "input_files",        SHOWN_IN_HISTORY, false) \
    METRIC(INPUT_DIRECTORIES,  "input_directories",  SHOWN_IN_HISTORY, false) \
    METRIC(IO_READ,            "io_read_bytes",      SHOWN_LIVE_TOO,   false) \
    METRIC(IO_WRITTEN,         "io_written_bytes",   SHOWN_LIVE_TOO,   false) \
    METRIC(IO_US,              "io_us",              SHOWN_NOWHERE,    false) \
    METRIC(S3_READ,            "s3_bytes_read",      SHOWN_IN_HISTORY, false) \
    METRIC(HDFS_READ,          "hdfs_bytes_read",    SHOWN_IN_HISTORY, false) \
    METRIC(CACHE_HIT,          "cache_hit_bytes",    SHOWN_IN_HISTORY, false) \
    METRIC(HAS_STORES,         "has_stores",         SHOWN_NOWHERE,    false) \
    METRIC(BYTES_WRITTEN,      "bytes_written",      SHOWN_NOWHERE,    false) \
    METRIC(CREATED_FILES,      "created_files",      SHOWN_NOWHERE,    false) \
    METRIC(CREATED_PARTITIONS, "created_partitions", SHOWN_NOWHERE,    false) \
    METRIC(ROWS_READ,          "rows_read",          SHOWN_NOWHERE,    true)  \
    METRIC(TASKS,              "tasks",              SHOWN_NOWHERE,    true)

#define METRIC_NAME(name, ...) METRIC_##name,
typedef enum {
    METRICS(METRIC_NAME)
    METRIC_COUNT,
    METRIC_NONE = METRIC_COUNT /* a counter of Hive's that no engine reports */
} Metric;
#undef METRIC_NAME
/* clang-format on */

/* Of the bytes that count against a pool's rates: those of tables, spills and spools alike. */
typedef enum { IO_READ, IO_WRITE, IO_DIRECTIONS } IoDirection;

Metric metric_of_io(IoDirection direction);

const char *metric_column(Metric metric);
MetricShown metric_shown(Metric metric);

/*
 * What a trigger on the metric looks at. Where the server has no remote store, a plan that was
 * written for S3 or HDFS governs the reads of local tables.
 */
Metric metric_in_force(Metric metric, const int64_t readings[METRIC_COUNT]);

/* Whether it measures the data that a query met: all but its times and the rows it returned. */
bool metric_is_amount(Metric metric);

/* Such a metric is unknown while it is 0. False for METRIC_NONE. */
bool metric_is_remote(Metric metric);
