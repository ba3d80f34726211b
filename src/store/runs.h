/* A fingerprint's latest finished runs, as its baseline keeps them: a line of numbers for each. */
#pragma once

#include "base/json.h"

#define MAX_KEPT_RUNS 100

/* A column of history that is kept of a run. */
typedef struct {
    const char *column;
    const char *label;
    const char *unit;
    int64_t least_growth; /* that is worth telling */
} Measure;

/* In the order of a line, so new ones go at the end. */
extern const Measure measures[];
extern const int measure_count;

enum { MEASURE_POOL, MEASURE_ELAPSED, MEASURE_CPU, FIRST_DETAIL };

/* The number that stands for a pool. */
int64_t runs_pool_key(const char *path);

/* What a row of history adds to a baseline. */
int64_t runs_measure(const json_t *row, int measure);

/* A new text, which has a row of history at its end, by its first `width` measures. */
char *runs_add(const char *runs, const json_t *row, int width);

/* One measure of each run, sorted. */
typedef struct {
    int64_t values[MAX_KEPT_RUNS];
    int count;
} Series;

void runs_read(const char *runs, int measure, Series *series);

/* By nearest rank, or -1 if it is empty. */
int64_t series_percentile(const Series *series, int percent);

int series_count_of(const Series *series, int64_t value);
