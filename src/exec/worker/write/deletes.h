/* Writes position delete files: one for each data file that loses rows, in its partition. */
#pragma once

#include "exec/worker/udf/udf.h"
#include "exec/worker/write/output.h"

/* The engine's function from a row's file path and position to one BIGINT that stands for both. */
#define DELETES_ROW_KEY "iceberg_row_key"

extern const Udf deletes_udfs[];

typedef struct Deleter Deleter;

/* The function answers for these IcebergFiles, which are borrowed, until it is freed. */
Deleter *deleter_new(const GPtrArray *files);
void deleter_free(Deleter *deleter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Deleter, deleter_free)

/* `keys` is a query for row keys, among which NULLs are skipped and a repeat is an error. */
bool deletes_write(const Deleter *deleter, Output *output, const char *keys, GError **error);
