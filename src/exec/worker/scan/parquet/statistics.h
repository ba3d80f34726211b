/* Whether a column chunk's statistics can be trusted to skip it. */
#pragma once

#include "exec/worker/scan/parquet/schema.h"
#include "exec/worker/scan/parquet/writer.h"

/* The older pair of bounds was compared as signed numbers or signed bytes, whatever the type. */
typedef struct {
    CompactBytes old_max;
    CompactBytes old_min;
    CompactBytes max;
    CompactBytes min;
    bool has_nulls_counted;
    int64_t nulls;
} Statistics;

Statistics statistics_read(Compact *in);

/* Notes in `leaf` what one of its chunks, of so many values, shows. */
void statistics_judge(const Statistics *statistics, int64_t values, const Writer *writer,
                      ParquetField *leaf);
