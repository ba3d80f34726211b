/* The files that metadata names. It comes from other engines too, so no path in it is trusted. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "storage/storage.h"
#include "table/avro/avro_in.h"

/* The most that a metadata file, a manifest or a manifest list may hold, once unpacked. */
#define ICEBERG_MAX_FILE_BYTES (512 << 20)

/* The contents of a regular file in `storage`. */
GBytes *iceberg_file_read(const char *location, const Storage *storage, GError **error);

/* Opens a manifest or a manifest list. */
AvroIn *iceberg_file_open_avro(const char *location, const Storage *storage, GError **error);

/* As file_create, unless it would be too large to read. */
bool iceberg_file_write(const char *path, const void *data, size_t length, GError **error);
