/* A query's filters as ranges of stored values, by which a decoder can skip. */
#pragma once

#include "exec/worker/scan/stored/format.h"

/* Its field's type says which member counts. */
typedef struct {
    __int128 whole; /* an integer, a decimal's units, days or microseconds */
    double real;
    char *text; /* ASCII, whose order no repair of other text disturbs */
} Constant;

/* No row counts whose field is NULL, or is outside the range. Its ends belong to it. */
typedef struct {
    guint field;
    DataType type;
    bool has_least, has_most;
    Constant least, most;
    GArray *only; /* Constant: all the values that count, if they are few; else NULL */
} Range;

/* Of Range. `projection` has the place of each column's field as its sources, or -1. */
GArray *ranges_of_filters(const StoredField *root, const Projection *projection,
                          const GPtrArray *columns, const GPtrArray *filters);
