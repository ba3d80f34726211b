/*
 * What ALTER TABLE does to metadata. No file is written. Names may be in any case. After a failure,
 * only free the metadata.
 */
#pragma once

#include "storage/storage.h"
#include "table/iceberg/metadata.h"

/* Appends optional columns, with new ids. */
bool iceberg_add_columns(IcebergMetadata *metadata, const GPtrArray *columns, GError **error);

/* A column whose name stays keeps its id and its data. The others are dropped or added. */
bool iceberg_replace_columns(IcebergMetadata *metadata, const GPtrArray *columns, GError **error);

/*
 * Renames, widens and moves a column; its comment stays if `column` has none. In a struct, fields
 * are matched by name, so they can be added, dropped, widened and reordered. `after` may be NULL.
 */
bool iceberg_change_column(IcebergMetadata *metadata, const char *name, const Column *column,
                           bool first, const char *after, GError **error);

/*
 * Makes these the columns. Each is the one that was at the place `kept` gives for it, perhaps
 * renamed and widened, or a new one if that is negative.
 */
bool iceberg_reshape_columns(IcebergMetadata *metadata, const GPtrArray *columns, const int *kept,
                             GError **error);

bool iceberg_drop_column(IcebergMetadata *metadata, const char *name, GError **error);

/* Sets how new files are partitioned, also for a new table. With no terms, they are not. */
bool iceberg_set_spec(IcebergMetadata *metadata, const IcebergTerm *terms, guint count,
                      GError **error);

/*
 * Forgets the old specs that no snapshot uses, by reading the manifest lists. Call it before
 * columns are dropped, since a column that any spec uses cannot be.
 */
bool iceberg_forget_unused_specs(IcebergMetadata *metadata, const Storage *storage, GError **error);

/*
 * `changes` maps names to strings, or to null to remove them. Iceberg's own names are folded.
 * format-version upgrades the table and is not stored. A setting that we cannot honour, such as
 * another file format, is refused.
 */
bool iceberg_set_properties(IcebergMetadata *metadata, const json_t *changes, GError **error);

typedef enum {
    ICEBERG_WRITES_METADATA,
    ICEBERG_WRITES_SNAPSHOT,
    ICEBERG_WRITES_DELETES
} IcebergWrites;

/* Fails if the table has a setting that would be refused there, and that bears on such a write. */
bool iceberg_check_settings(const IcebergMetadata *metadata, IcebergWrites writes, GError **error);

/* The format-version among a CREATE's properties (2 without one), for iceberg_metadata_new. */
bool iceberg_requested_version(const json_t *properties, int *version, GError **error);
