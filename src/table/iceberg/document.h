/* The JSON of a metadata file, whose parsed form may take only so much memory. */
#pragma once

#include "base/json.h"
#include "storage/storage.h"

/* Reads a file, plain or gzipped, that lies in `storage`. */
json_t *iceberg_document_read(const char *path, const Storage *storage, GError **error);

/* Makes a synced file. It refuses a document that could not be read back. */
bool iceberg_document_write(const char *path, const json_t *document, GError **error);
