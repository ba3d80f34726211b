/* What the parts of one scan of an Iceberg table share. */
#pragma once

#include "exec/worker/runtime/duck.h"
#include "exec/worker/scan/stored/format.h"
#include "storage/storage.h"
#include "table/filter.h"
#include "table/iceberg/plan.h"

typedef struct {
    Duck *duck;
    const Storage *storage;
    const IcebergMetadata *metadata;
    const IcebergSchema *schema;
    const GPtrArray *columns; /* one for each of the schema's fields */
    const GPtrArray *filters;
    bool row_ids;
    ReadOptions options;
} Reading;

/* The real path of a manifest's entry, once the file is found to be as the entry describes it. */
char *reading_open(const Reading *reading, const IcebergFile *entry, StoredFile *file,
                   GError **error);
