/* What a query tells the reader of a table: the rows that it can do without. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Rows that fail it cannot change the result. It owns its parts. */
typedef struct {
    char *sql;          /* over the table's quoted column names */
    GPtrArray *columns; /* the names of those that it reads */
    char *op;           /* NULL unless it tests one column against constants, as "<" or "IN" does */
    GPtrArray *values;  /* those constants, in the engine's SQL */
    GPtrArray *texts; /* the same as a cast to text gives them; empty if only the engine can tell */
    /*
     * Each is NULL, or a condition on its one column, a TIMESTAMP, that holds wherever it does.
     * Once false, the first is so for all earlier times and the second for all later ones.
     */
    char *rising;
    char *falling;
    bool passed_barrier;  /* it came through a view, so the engine will not apply it by itself */
    bool partitions_only; /* that view can fail, so it must drop no less than a partition */
} ScanFilter;

/* No row counts that is earlier, by a TIMESTAMP column, than so many others. */
typedef struct {
    int64_t rows; /* 0 if there is no such limit */
    int column;
} Latest;

#define SAMPLE_WHOLE 1000000000

typedef enum {
    SAMPLE_NONE,
    SAMPLE_ROWS,  /* the first so many */
    SAMPLE_BYTES, /* as many as take so much room */
    SAMPLE_SHARE, /* so many parts of SAMPLE_WHOLE */
    SAMPLE_FILES, /* at least such a share, in whole files */
    SAMPLE_KINDS
} SampleKind;

/* It is drawn from the partitions that pass the filters, which then skip nothing more. */
typedef struct {
    SampleKind kind;
    int64_t amount;
    int64_t seed; /* negative for another each time */
} ScanSample;

/* A view of which the user must learn nothing that it hides. It owns its parts. */
typedef struct {
    char *view;  /* as database.name */
    char *trial; /* a query that fails if the view does */
} Barrier;

/* These lists free their elements. */
GPtrArray *scan_filters_new(void);
ScanFilter *scan_filters_add(GPtrArray *filters, const char *sql);

GPtrArray *barriers_new(void);
void barriers_add(GPtrArray *barriers, const char *view, const char *trial);
