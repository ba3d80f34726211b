/* The schema that an Avro table declares, by avro.schema.literal or avro.schema.url. */
#pragma once

#include "storage/storage.h"
#include "table/table.h"

#define AVRO_URL_PROPERTY "avro.schema.url"

/* The one of those properties that counts for the table, or NULL. */
const char *avro_schema_property(const Table *table);

/* Whether a set of properties, or of changes to them, has either. */
bool avro_names_schema(const json_t *properties);

/* For a table that has such a property. It may block. */
json_t *avro_declared_schema(const Table *table, const Storage *storage, GError **error);
GPtrArray *avro_declared_columns(const Table *table, const Storage *storage, GError **error);
