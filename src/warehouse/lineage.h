/*
 * Who wrote a table's metadata files, and whether its folder has commits beyond its pointer. Those
 * come from another catalog, or are this server's from before a restore. These block.
 */
#pragma once

#include "table/iceberg/metadata.h"
#include "table/table.h"

/* Marks the next metadata file as this server's. Other engines drop the mark when they commit. */
void lineage_sign(IcebergMetadata *metadata, const char *warehouse_dir);
bool lineage_is_ours(const json_t *document, const char *warehouse_dir);

/* Gives a new table a UUID that holds the time at which the catalog says that it was made. */
void lineage_date(IcebergMetadata *metadata, const Table *table);

/* Whether such a UUID shows the metadata to be of another table, made later than this one. */
bool lineage_is_younger(const IcebergMetadata *metadata, const Table *table);

/* That the table is this server's to change, or has been handed over to it. */
bool lineage_check_owned(const Table *table, const IcebergMetadata *metadata,
                         const char *warehouse_dir, GError **error);

/*
 * The path of a metadata file in the table's real `folder` that another catalog wrote later than
 * the one at `pointer`, or NULL. `document` is what that one holds, or NULL if it is lost. A new
 * table's first file counts only `with_creations`: pyiceberg leaves one when it finds a name taken.
 */
char *lineage_find_foreign(const char *folder, const char *pointer, const json_t *document,
                           const char *warehouse_dir, bool with_creations);

/* A note in the folder, that it has commits which the restored catalog does not know. */
bool lineage_note_unknown(const char *folder, GError **error);
bool lineage_has_unknown(const char *folder);
