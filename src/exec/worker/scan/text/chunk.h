/* Lines of a text file as a chunk of the engine's rows. */
#pragma once

#include "exec/worker/runtime/duck.h"
#include "exec/worker/scan/text/source.h"
#include "table/text/body.h"

/*
 * A scan's first output is the index of the row's file. The table's columns follow, and then for
 * each its fault: NULL, or the error that its value gave. Without that output, such an error fails
 * the chunk. The last is the row's offset in its file.
 */
#define FILE_INDEX_OUTPUT 0

static inline guint chunk_fault_output(const TextSource *source, guint output)
{
    return source->format.row.count + output;
}

static inline guint chunk_last_output(const TextSource *source)
{
    return chunk_fault_output(source, source->format.row.count) + 1;
}

/* The caller destroys it. */
duckdb_logical_type chunk_output_type(const TextSource *source, guint output);

/* A new chunk with a vector for each of `outputs`, an array of guint. It may have no rows.
 * `error` is not NULL. */
duckdb_data_chunk chunk_of_lines(const TextSource *source, const GArray *outputs, guint file,
                                 const LineBatch *lines, GError **error);
