/* The numbered metadata files in a table's "metadata" folder. */
#pragma once

#include "storage/storage.h"
#include "table/iceberg/metadata.h"

/* In a table's folder. */
#define DATA_FOLDER "data"
#define METADATA_FOLDER "metadata"

/* From v7.metadata.json or 00007-ID.metadata.json, gzipped or not. -1 for any other name. */
int64_t iceberg_version_of(const char *path);

/* The paths of those in a real folder, the highest number first. None if it cannot be listed. */
GPtrArray *iceberg_versions_list(const char *folder);

/* Whether this is the folder of a table, by those in its "metadata". */
bool iceberg_is_table_folder(const char *folder);

/* When a file was last written, in nanoseconds since 1970, or 0. */
int64_t iceberg_version_time(const char *path);

/* The file of that number in a document's metadata log, as recorded, or NULL. */
const char *iceberg_version_logged(const json_t *document, int64_t version);

/* Whether the log names this file. */
bool iceberg_version_is_logged(const json_t *document, const char *path);

/*
 * The real path of the metadata file to register: `location` itself if it is a file, or else the
 * newest one in that table's folder. It fails where two files claim to be the newest, or where the
 * files are of several tables.
 */
char *iceberg_metadata_find(const char *location, const Storage *storage, GError **error);

/* The path for the next version under the table's real `folder`, with a number that none has. */
char *iceberg_metadata_next_path(const IcebergMetadata *metadata, const char *folder,
                                 const char *tag);
