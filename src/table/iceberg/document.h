/* The JSON of a metadata file, whose parsed form may take only so much memory. */
#pragma once

#include "base/json.h"

/* Reads a file, plain or gzipped, that lies under `roots`. */
json_t *iceberg_document_read(const char *path, char *const *roots, GError **error);

/* Makes a synced file. It refuses a document that could not be read back. */
bool iceberg_document_write(const char *path, const json_t *document, GError **error);
