/*
 * An Iceberg table's metadata holds its properties, and the catalog has a copy. Only the catalog
 * says whether DROP deletes the files, so that a table from elsewhere cannot ask for that.
 */
#pragma once

#include "table/iceberg/metadata.h"
#include "table/table.h"

/*
 * A statement's properties, less those that are no business of the metadata. EXTERNAL, the purge
 * property and the handing over go to `table`. NULL if one asks for what an Iceberg table cannot
 * be.
 */
json_t *mirror_sort_properties(const json_t *given, Table *table, GError **error);

/* Gives the table the metadata's columns, properties and comment. */
bool mirror_metadata(Table *table, const IcebergMetadata *metadata, GError **error);

/* Whether these columns, once stored, would have the names and types of the table's. */
bool mirror_has_columns(const Table *table, const GPtrArray *columns);

/* Whether the table has just these columns, in any order, each as it is or as Iceberg stores it. */
bool mirror_takes_columns(const Table *table, const GPtrArray *columns);
