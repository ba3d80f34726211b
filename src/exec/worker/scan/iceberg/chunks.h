/* Queries of our own whose rows are read in C, a chunk at a time. */
#pragma once

#include "exec/worker/runtime/duck.h"
#include "exec/worker/udf/udf.h"

#define CHUNK_MAX_COLUMNS 3

typedef bool ChunkVisitor(void *data, const UdfColumn *columns, idx_t rows, GError **error);

bool chunks_visit(Duck *duck, const char *sql, ChunkVisitor *visit, void *data, GError **error);

/* Of a VARCHAR or a BLOB. `at` is NULL for NULL. */
UdfText chunk_text(UdfColumn column, idx_t row);

/* Of a BIGINT; -1 for NULL. */
int64_t chunk_integer(UdfColumn column, idx_t row);
