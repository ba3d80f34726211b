/*
 * The name mapping, by which files with no field ids are read. It follows the schema as in Java's
 * library. A second property lists those changes, so that a file is read with the mapping that it
 * was added under, and a name that passes to another field does not take old values with it.
 */
#pragma once

#include "table/iceberg/datafile.h"
#include "table/iceberg/metadata.h"

#define ICEBERG_MAPPING_CHANGES "penstock.name-mapping.changes"

/* Call it before `next` becomes the current schema. */
void iceberg_mapping_follow(IcebergMetadata *metadata, const IcebergSchema *next);

/* Appends the ids of the fields whose stats iceberg_mappings_find looks at. */
void iceberg_mapping_want_stats(const IcebergMetadata *metadata, GArray *ids);

/* A field whose id the mapping has at another level than the schema does, or NULL. */
const IcebergField *iceberg_mapping_misplaced(const json_t *mapping, const IcebergSchema *schema);

/* Those that a table has had. It borrows the metadata. */
typedef struct IcebergMappings IcebergMappings;

IcebergMappings *iceberg_mappings_new(const IcebergMetadata *metadata);
void iceberg_mappings_free(IcebergMappings *mappings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IcebergMappings, iceberg_mappings_free)

/* The same pointer for all files of one age. NULL if the table has no valid mapping. */
const json_t *iceberg_mappings_find(IcebergMappings *mappings, const IcebergFile *file);
