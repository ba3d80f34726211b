/*
 * The types that Hive has and Iceberg lacks: TINYINT, SMALLINT, CHAR and VARCHAR. A table that
 * keeps them lists them by field id, in a member of the metadata that the format does not have.
 * Other engines ignore it, and leave it out when they commit. So wherever it stands, every value
 * was written here and fits, and scans and pruning can take the files as they are.
 */
#pragma once

#include "table/iceberg/metadata.h"

bool iceberg_is_declared(const IcebergMetadata *metadata);

/* Whether such a table is also partitioned as in Hive: by columns' values, as it was made. */
bool iceberg_has_hive_keys(const IcebergMetadata *metadata);

/* The same, but the table need not be declared. */
bool iceberg_has_plain_keys(const IcebergMetadata *metadata);

/* The column of a field of that spec. */
const IcebergField *iceberg_key_column(const IcebergMetadata *metadata, guint index);

/*
 * Makes the table keep the types of these columns, which its schema has. A field that may hold
 * values can only widen. After a failure, only free the metadata.
 */
bool iceberg_declare(IcebergMetadata *metadata, const GPtrArray *columns, GError **error);

/* The types by field id, which it lends, or NULL. */
json_t *iceberg_declarations(const IcebergMetadata *metadata);

/* The members of the document that a change of columns touches, as a new object. */
json_t *iceberg_schema_members(const IcebergMetadata *metadata);

/* Gives the metadata those members of another, unless they are NULL. */
bool iceberg_take_schema(IcebergMetadata *metadata, const json_t *members, GError **error);

/* Notes that columns of the current schema hold converted values, which older files lack. */
void iceberg_mark_converted(IcebergMetadata *metadata);
bool iceberg_predates_conversion(const IcebergMetadata *metadata, int schema_id);

/*
 * Notes that the current snapshot is that one with values cut. `fields` maps the ids of converted
 * fields, as text, to those that they have there.
 */
void iceberg_note_uncut(IcebergMetadata *metadata, int64_t snapshot_id, json_t *fields);

/* That snapshot, while it is kept and no rows have changed since; else NULL. */
const IcebergSnapshot *iceberg_uncut_snapshot(const IcebergMetadata *metadata);

/* The id that a field has there. */
int iceberg_uncut_field(const IcebergMetadata *metadata, int id);

/* Whether rows that were made for a schema, under the declarations `before`, may no longer fit. */
bool iceberg_has_narrowed(const IcebergMetadata *metadata, int schema_id, const json_t *before);

/* Tells the fields of every schema what they were declared as, for iceberg_metadata_refresh. */
void iceberg_view_declared(IcebergMetadata *metadata);
