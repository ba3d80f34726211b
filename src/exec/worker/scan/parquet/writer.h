/* What the marks in a footer say of the program that wrote the file. */
#pragma once

#include "exec/worker/scan/parquet/compact.h"

#define WRITER_MAX_ZONE 64

typedef enum { WRITER_OTHER, WRITER_HIVE, WRITER_SPARK, WRITER_IMPALA } WriterKind;

typedef struct {
    WriterKind kind;
    char zone[WRITER_MAX_ZONE]; /* of its clock, as it spelled that; empty if it did not say */
    bool int96_is_instant;
    bool julian_dates;
    bool julian_int96;
    bool julian_int64;
    bool has_old_zones; /* converted times by java.util.TimeZone */
    bool bounds_hide_nan;
    bool spoils_real_bounds;
    bool spoils_statistics_of_bytes; /* by the wrong order, or by not counting NULLs */
    bool miscounts_nested_nulls;     /* may leave a NULL struct out of its fields' NULLs */
} Writer;

/* `pairs` is at the footer's list of keys and values, or has no bytes. `root` names its schema. */
Writer writer_identify(CompactBytes created_by, Compact pairs, const char *root);
