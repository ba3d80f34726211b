/* The Parquet files that one statement makes in its staging folder. */
#pragma once

#include "exec/worker/runtime/duck.h"
#include "exec/worker/write/limits.h"
#include "table/iceberg/datafile.h"
#include "table/iceberg/metadata.h"

typedef struct {
    Duck *duck;
    const IcebergMetadata *metadata;
    const char *folder;
    const char *codec;
    char *data_options; /* of a COPY that makes data files; NULL until the first */
    int64_t file_bytes; /* past which the rows go on in a new file */
    int64_t row_group_bytes;
    GHashTable *metrics; /* as iceberg_metrics_modes gives them */
    WriteLimit file_limit;
    WriteLimit partition_limit;
    GPtrArray *added; /* of IcebergFile: the files so far */
    int64_t data_rows;
} Output;

/* Borrows its arguments. */
Output *output_new(Duck *duck, const IcebergMetadata *metadata, const char *folder,
                   int64_t memory_limit, GError **error);
void output_free(Output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Output, output_free)

/* Writes the rows of `query`, whose columns are named and typed as the schema's, to IcebergFiles.
 */
GPtrArray *output_copy_rows(Output *output, const char *query, GError **error);

/* Moves such files to a partition, which has Bytes. Those with no rows are deleted. */
void output_add_data(Output *output, GPtrArray *files, const GArray *partition);

/* Writes a file that deletes from `data` the `positions`: a query that gives BIGINTs. */
bool output_add_deletes(Output *output, const IcebergFile *data, const char *positions,
                        GError **error);

bool output_sync(const Output *output, GError **error);
