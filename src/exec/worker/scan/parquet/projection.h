/* How a table's columns are taken from files that are stored alike. */
#pragma once

#include "exec/worker/scan/parquet/footer.h"
#include "exec/worker/scan/parquet/wanted.h"

/* A column as it is stored, and what is done to it that keeps it near enough for hints. */
typedef struct {
    char *source;
    char *number_type; /* in the engine, of numbers that are cast with no loss; else NULL */
    bool is_cut;
    bool is_nanos;
    bool is_zoned; /* so it is shown less than a day from what is stored */
} RawColumn;

typedef struct {
    GPtrArray *values; /* for each column, SQL over the relation `scan`; NULL if it isn't stored */
    GArray *raw;       /* a RawColumn for each */
    char *options;     /* of read_parquet, each after a comma */
    bool shares_a_column;
} Projection;

/* `columns` holds Wanted. A lone file is left as it is, so the engine plans with its statistics. */
Projection *projection_new(const Footer *footer, const GArray *columns, bool is_lone,
                           GError **error);
void projection_free(Projection *projection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Projection, projection_free)
