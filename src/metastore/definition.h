/* The metastore's tables as ours. One that cannot be read has a `refusal`, and is still listed. */
#pragma once

#include "table/iceberg/metadata.h"
#include "table/table.h"

/* From its Thrift struct. It may read an Iceberg table's metadata, or an Avro table's schema. */
Table *definition_of_table(const char *database, const char *name, const json_t *given);

/* An Iceberg table that is dropped and made again gets another. `metadata` may be NULL. */
int64_t definition_id(const Table *table, const IcebergMetadata *metadata);

/* Gives the table the format and the SerDe's properties of a StorageDescriptor. */
void definition_take_format(Table *table, const json_t *storage);
