/* Writes Hive's SQL that reads back as what it was made from. */
#pragma once

#include "table/spec.h"

void print_name(GString *out, const char *name);
void print_string(GString *out, const char *text);
void print_table_name(GString *out, const Table *table);
void print_datatype(GString *out, DataType type);

/* A key's value, as a PARTITION clause gives it. */
void print_key_value(GString *out, DataType type, const char *value);

/* The WHERE that picks the rows of a clause that has only equalities. */
void print_partition_filter(GString *out, const Table *table, const PartitionSpec *spec);

/* The statement that creates a table or view. */
char *print_definition(const Table *table);

/* `fields` are the PartitionClauses of its spec. `is_declared` is iceberg_is_declared's answer. */
char *print_iceberg_definition(const Table *table, const GArray *fields, bool with_location,
                               bool is_declared);
