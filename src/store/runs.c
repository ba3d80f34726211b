#include "store/runs.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/amounts.h"
#include "base/murmur.h"
#include "base/units.h"

#define POOL_KEYS 99991

/* clang-format off */
#define TIME(column, label) {column, label, "ms", 10}

const Measure measures[] = {
    [MEASURE_POOL] = {"pool_path", NULL, NULL, 0},
    [MEASURE_ELAPSED] = TIME("elapsed_ms", "time"),
    [MEASURE_CPU] = TIME("cpu_ms", "CPU time"),
    TIME("queue_ms", "waiting for a slot"),
    TIME("analysis_ms", "analysis"),
    TIME("work_ms", "computing"),
    TIME("io_ms", "I/O"),
    TIME("throttled_ms", "time held back for others"),
    TIME("capped_ms", "time held back by its pool's limits"),
    TIME("starved_ms", "time lost to other programs"),
    TIME("process_wait_ms", "waiting for a process"),
    TIME("table_wait_ms", "waiting for a table"),
    TIME("client_wait_ms", "waiting for its client"),
    TIME("commit_ms", "committing"),
    TIME("remote_ms", "time on the cluster"),
    TIME("other_ms", "other time"),
    {"bytes_read", "bytes read", "bytes", MIB},
    {"spilled_bytes", "bytes spilled", "bytes", MIB},
    {"input_files", "files read", "files", 5},
    {"rows_returned", "rows returned", "rows", 100},
};
/* clang-format on */

const int measure_count = G_N_ELEMENTS(measures);

int64_t runs_pool_key(const char *path)
{
    return path ? 1 + murmur_hash(path, strlen(path)) % POOL_KEYS : 0;
}

static const char *next_line(const char *line)
{
    const char *end = strchrnul(line, '\n');
    return *end ? end + 1 : end;
}

/* A baseline keeps no withheld amount, as another run of the same text could bring it out. */
int64_t runs_measure(const json_t *row, int measure)
{
    const char *column = measures[measure].column;
    if (measure == MEASURE_POOL)
        return runs_pool_key(json_text_of(row, column));
    return amounts_are_marked(row) && amounts_include(column) ? 0 : json_integer_of(row, column);
}

/* A 0 is written as nothing. */
char *runs_add(const char *runs, const json_t *row, int width)
{
    int count = 0;
    for (const char *line = runs; *line; line = next_line(line))
        count++;
    for (; count >= MAX_KEPT_RUNS; count--)
        runs = next_line(runs);
    GString *text = g_string_new(runs);
    for (int i = 0; i < width; i++) {
        int64_t value = runs_measure(row, i);
        if (value > 0)
            g_string_append_printf(text, "%" PRId64, value);
        g_string_append_c(text, i + 1 < width ? ',' : '\n');
    }
    return g_string_free(text, FALSE);
}

static int by_value(const void *a, const void *b)
{
    int64_t left = *(const int64_t *)a;
    int64_t right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

void runs_read(const char *runs, int measure, Series *series)
{
    series->count = 0;
    for (const char *at = runs; *at && series->count < MAX_KEPT_RUNS; at = next_line(at)) {
        for (int commas = 0; commas < measure && *at && *at != '\n'; at++)
            commas += *at == ',';
        series->values[series->count++] = g_ascii_isdigit(*at) ? strtoll(at, NULL, 10) : 0;
    }
    qsort(series->values, (size_t)series->count, sizeof(int64_t), by_value);
}

int64_t series_percentile(const Series *series, int percent)
{
    return series->count ? series->values[(series->count * percent + 99) / 100 - 1] : -1;
}

int series_count_of(const Series *series, int64_t value)
{
    int count = 0;
    for (int i = 0; i < series->count; i++)
        count += series->values[i] == value;
    return count;
}
