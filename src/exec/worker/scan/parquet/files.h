/*
 * The Parquet files that the running query reads. Their footers are remembered from query to query,
 * within a bound on memory, and the engine is shown amended ones where it needs them.
 */
#pragma once

#include "exec/worker/runtime/duck.h"
#include "exec/worker/scan/parquet/footer.h"

typedef struct {
    const Footer *footer; /* the same for files that are stored alike, so its rows mean nothing */
    int64_t rows;
    int64_t bytes;
} ParquetFile;

bool parquet_files_set_up(Duck *duck, GError **error);

/* Must come before the engine reads the file. `path` is real. *file lasts until the query ends. */
bool parquet_files_open(const char *path, ParquetFile *file, GError **error);
void parquet_files_end_query(void);

/*
 * The engine is much faster on text than on bytes, but refuses text that is not UTF-8. So a query
 * reads text as bytes only after it has failed so, or if it looks for the U+FFFD that those give.
 */
void parquet_files_begin_query(const char *sql);
bool parquet_files_retry_as_bytes(const GError *fault);
bool parquet_files_text_is_bytes(void);
