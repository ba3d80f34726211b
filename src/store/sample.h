/* What one pool did over some time. Samples add up, so a long one is the sum of short ones. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Eight for each doubling, so a percentile is within 5%. */
#define DURATION_BUCKETS 240

typedef struct {
    int64_t cpu_us;
    int64_t running_ms, queued_ms; /* summed over its queries */
    int64_t peak_running, peak_queued;
    int64_t ended, wait_ms, max_wait_ms;
    uint32_t durations[DURATION_BUCKETS]; /* of those that finished */
} PoolSample;

void sample_add(PoolSample *sum, const PoolSample *part);
void sample_count_duration(PoolSample *sample, int64_t ms);

/* Negative if no query finished. */
double sample_p95_ms(const PoolSample *sample);

/* The durations as they are stored: "bucket:count" for each that is not empty. */
char *sample_encode_durations(const PoolSample *sample);
void sample_decode_durations(PoolSample *sample, const char *text);
