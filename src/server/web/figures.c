#include "server/web/figures.h"

#include "base/amounts.h"

#define SLOTS (CHART_SECONDS + 1)

const int64_t bucket_bounds_ms[BUCKET_COUNT] = {
    10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 15000, 30000, 60000, 300000, 900000, 3600000};

static void observe(Histogram *histogram, int64_t ms)
{
    histogram->count++;
    histogram->sum_ms += ms;
    for (int i = 0; i < BUCKET_COUNT; i++) {
        if (ms <= bucket_bounds_ms[i]) {
            histogram->buckets[i]++;
            return;
        }
    }
}

static void add_bytes(ByteSums *sums, const json_t *row)
{
    sums->read += (double)json_integer_of(row, "bytes_read");
    sums->s3_read += (double)json_integer_of(row, "s3_bytes_read");
    sums->hdfs_read += (double)json_integer_of(row, "hdfs_bytes_read");
    sums->cache_hit += (double)json_integer_of(row, "cache_hit_bytes");
    sums->spilled += (double)json_integer_of(row, "spilled_bytes");
}

void figures_count_query(PoolFigures *pool, const json_t *row)
{
    for (QueryState state = QUERY_FINISHED; state < QUERY_STATE_COUNT; state++)
        pool->ended[state] += json_text_is(row, "state", query_state_names[state]);
    add_bytes(&pool->sums.bytes, row);
    if (!amounts_are_marked(row))
        add_bytes(&pool->sums.open_bytes, row);
    pool->sums.rows_returned += (double)json_integer_of(row, "rows_returned");
    int64_t queue_ms = json_integer_of(row, "queue_ms");
    observe(&pool->queue_wait, queue_ms);
    /* Refusals are quick, and would make an overloaded pool look fast. */
    if (json_text_is(row, "state", query_state_names[QUERY_FINISHED]))
        observe(&pool->duration, queue_ms + json_integer_of(row, "execution_ms"));
}

void figures_count_firing(PoolFigures *pool, const json_t *row)
{
    for (Action action = 0; action < ACTION_COUNT; action++)
        pool->firings[action] += json_text_is(row, "action", action_names[action]);
}

void trace_add(Trace *trace, double cpu_seconds, int64_t from, int64_t to)
{
    int64_t last = to / G_USEC_PER_SEC;
    int64_t oldest = MAX(last - CHART_SECONDS, 0);
    for (int64_t second = MAX(trace->newest + 1, oldest); second <= last; second++)
        trace->seconds[second % SLOTS] = 0;
    trace->newest = last;

    from = MIN(from, to - 1);
    for (int64_t second = MAX(from / G_USEC_PER_SEC, oldest); second <= last; second++) {
        int64_t start = second * G_USEC_PER_SEC;
        int64_t overlap = MIN(to, start + G_USEC_PER_SEC) - MAX(from, start);
        trace->seconds[second % SLOTS] +=
            (float)(cpu_seconds * (double)overlap / (double)(to - from));
    }
}

void trace_read(const Trace *trace, int64_t now, double cores[CHART_SECONDS])
{
    for (int i = 0; i < CHART_SECONDS; i++) {
        int64_t second = now / G_USEC_PER_SEC - CHART_SECONDS + i;
        cores[i] = second >= 0 && second <= trace->newest ? trace->seconds[second % SLOTS] : 0;
    }
}
