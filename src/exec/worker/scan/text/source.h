/* The files that one scan reads, and how. It does not change while the query runs. */
#pragma once

#include "sql/query/function/java/time_formats.h"
#include "table/text/record.h"

typedef struct {
    Table *table;
    RecordFormat format;
    TimeFormats *times;
    GPtrArray *paths;
    int64_t bytes;
    guint threads; /* that the engine has */
} TextSource;
