/* How a table's columns are taken from files that are stored alike. */
#pragma once

#include "exec/worker/scan/parquet/footer.h"
#include "exec/worker/scan/parquet/wanted.h"

typedef struct {
    GPtrArray *values; /* for each column, SQL over the relation `scan`; NULL if it isn't stored */
    GPtrArray *uncut;  /* the same for a column's text as it is stored; NULL if it is not text */
    char *options;     /* of read_parquet, each after a comma */
    bool shares_a_column;
} Projection;

/* `columns` holds Wanted. A lone file is left as it is, so the engine plans with its statistics. */
Projection *projection_new(const Footer *footer, const GArray *columns, bool is_lone,
                           GError **error);
void projection_free(Projection *projection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Projection, projection_free)
