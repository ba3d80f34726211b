/* The files that metadata names. It comes from other engines too, so no path in it is trusted. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The most that a metadata file, a manifest or a manifest list may hold, once unpacked. */
#define ICEBERG_MAX_FILE_BYTES (512 << 20)

/* The absolute path within /a, file:/a or file:///a. NULL for any other location. */
const char *iceberg_location_path(const char *location);

/* The form in which we record an absolute path: file:///a, with nothing escaped. */
char *iceberg_location_of(const char *path);

/* The real path of what exists at `location`, if it lies under one of the real `roots`. */
char *iceberg_location_resolve(const char *location, char *const *roots, GError **error);

/* The contents of a regular file under `roots`. */
GBytes *iceberg_file_read(const char *location, char *const *roots, GError **error);

/* Makes a new file in a folder that exists, and syncs both. A failure leaves no file. */
bool iceberg_file_write(const char *path, const void *data, size_t length, GError **error);

/* Syncs a file or a folder. */
bool iceberg_file_sync(const char *path, GError **error);

/* Appends what raw deflate or gzip data holds. False if it is damaged, or well over `most`. */
bool iceberg_inflate(const void *data, size_t length, bool is_gzip, size_t most, GByteArray *out);
