/* How much a table's write.metadata.metrics properties let manifests tell of each field. */
#pragma once

#include "table/iceberg/metadata.h"

/* Any higher mode is the length to which bounds of text and binaries are cut. */
enum { METRICS_NONE = -1, METRICS_COUNTS = 0, METRICS_USUAL = 16 };

/* Refuses a malformed value if `name`, in lower case, is one of those properties. */
bool iceberg_metrics_check(const char *name, const char *value, GError **error);

/* From the id of each field of the current schema to its mode, both as pointers. */
GHashTable *iceberg_metrics_modes(const IcebergMetadata *metadata, GError **error);
