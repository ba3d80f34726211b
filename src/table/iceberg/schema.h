/*
 * Iceberg schemas, whose fields have ids, and how they map to Hive's columns. TINYINT and SMALLINT
 * are stored as int, and CHAR and VARCHAR as string. A time or uuid reads as STRING, a timestamptz
 * as TIMESTAMP, and a fixed as BINARY.
 */
#pragma once

#include "base/column.h"
#include "base/json.h"
#include "table/iceberg/value.h"

typedef struct {
    int id;
    char *name; /* as the table spells it, in any case */
    char *doc;  /* may be NULL */
    bool required;
    IcebergType type;
    /* IcebergField: a struct's fields, a list's element, or a map's key and value; else empty. */
    GPtrArray *children;
    bool is_declared; /* as a narrower type than it is stored in: see declared.h */
    DataType declared;
} IcebergField;

typedef struct {
    int id;
    GPtrArray *fields;      /* IcebergField */
    json_t *identifier_ids; /* identifier-field-ids, or NULL */
} IcebergSchema;

/* An optional field. It and all inside it take ids after *last_id, which is advanced. */
IcebergField *iceberg_field_from_column(const Column *column, int *last_id, GError **error);
void iceberg_field_free(IcebergField *field);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IcebergField, iceberg_field_free)

/* The field's type as Hive's DDL spells it. */
char *iceberg_field_hive_type(const IcebergField *field);

/* Schema 0 of a new table. The columns get the ids 1 to n, and nested fields those after. */
IcebergSchema *iceberg_schema_from_columns(const GPtrArray *columns, int *last_id, GError **error);

/* With folded names. It fails for a name or a type that the catalog cannot hold. */
GPtrArray *iceberg_schema_to_columns(const IcebergSchema *schema, GError **error);

/* The same columns in the types that Iceberg has for them. */
GPtrArray *iceberg_stored_columns(const GPtrArray *columns, GError **error);

IcebergSchema *iceberg_schema_from_json(const json_t *object, GError **error);
json_t *iceberg_schema_to_json(const IcebergSchema *schema);
void iceberg_schema_free(IcebergSchema *schema);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IcebergSchema, iceberg_schema_free)

/* The field with this id, at any depth, or NULL. */
const IcebergField *iceberg_schema_field(const IcebergSchema *schema, int id);

/* The place of a column, whose name may be in any case, or -1. */
int iceberg_schema_find(const IcebergSchema *schema, const char *name);

/* The name of a field, such as "address.city", or NULL if the schema lacks it. */
char *iceberg_schema_path(const IcebergSchema *schema, int id);

/* An array that owns its IcebergField elements, and the place in one of a name, or -1. */
GPtrArray *iceberg_fields_new(void);
int iceberg_fields_find(const GPtrArray *fields, const char *name);
