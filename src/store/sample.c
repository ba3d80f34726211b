#include "store/sample.h"

#include <math.h>

#define BUCKETS_PER_DOUBLING 8

void sample_add(PoolSample *sum, const PoolSample *part)
{
    sum->cpu_us += part->cpu_us;
    sum->running_ms += part->running_ms;
    sum->queued_ms += part->queued_ms;
    sum->peak_running = MAX(sum->peak_running, part->peak_running);
    sum->peak_queued = MAX(sum->peak_queued, part->peak_queued);
    sum->ended += part->ended;
    sum->wait_ms += part->wait_ms;
    sum->max_wait_ms = MAX(sum->max_wait_ms, part->max_wait_ms);
    for (int i = 0; i < DURATION_BUCKETS; i++)
        sum->durations[i] += part->durations[i];
}

void sample_count_duration(PoolSample *sample, int64_t ms)
{
    long bucket = lround(log2((double)MAX(ms, 1)) * BUCKETS_PER_DOUBLING);
    sample->durations[MIN(bucket, DURATION_BUCKETS - 1)]++;
}

double sample_p95_ms(const PoolSample *sample)
{
    int64_t count = 0;
    for (int i = 0; i < DURATION_BUCKETS; i++)
        count += sample->durations[i];
    int64_t so_far = 0;
    for (int i = 0; count && i < DURATION_BUCKETS; i++) {
        so_far += sample->durations[i];
        if (so_far * 100 >= count * 95)
            return round(exp2((double)i / BUCKETS_PER_DOUBLING));
    }
    return -1;
}

char *sample_encode_durations(const PoolSample *sample)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < DURATION_BUCKETS; i++)
        if (sample->durations[i])
            g_string_append_printf(text, "%s%d:%u", text->len ? " " : "", i, sample->durations[i]);
    return g_string_free(text, FALSE);
}

void sample_decode_durations(PoolSample *sample, const char *text)
{
    for (char *end = NULL; *text; text = end) {
        guint64 bucket = g_ascii_strtoull(text, &end, 10);
        if (*end != ':' || bucket >= DURATION_BUCKETS)
            return;
        sample->durations[bucket] = (uint32_t)g_ascii_strtoull(end + 1, &end, 10);
    }
}
