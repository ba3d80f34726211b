/* The fields that a Parquet file holds, with the levels of lists and maps taken out. */
#pragma once

#include "exec/worker/scan/parquet/element.h"
#include "table/field.h"

typedef struct {
    StoredField stored;
    Element element; /* without its name, and never repeated */
    bool is_nested;

    /* What the row groups tell of a leaf. */
    bool has_bad_statistics;
    bool has_bloom_filter;
    bool may_be_old;    /* may hold a time before 1900, or a date before the Gregorian calendar */
    bool may_be_absurd; /* may hold an INT96 that is no time to Impala */
} ParquetField;

typedef struct {
    ParquetField *root;
    GPtrArray *leaves; /* borrowed, in the order of a row group's columns */
    bool is_unusual;   /* the engine would misread its names, lists or maps */
} ParquetSchema;

/* Reads a footer's list of elements. The caller clears *schema, whatever the result. */
bool schema_read(Compact *in, ParquetSchema *schema, GError **error);
void schema_clear(ParquetSchema *schema);

static inline ParquetField *parquet_child(const ParquetField *field, guint index)
{
    return field->stored.children->pdata[index];
}
