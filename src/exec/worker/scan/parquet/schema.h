/* The fields that a Parquet file holds, with the levels of lists and maps taken out. */
#pragma once

#include "base/column.h"
#include "exec/worker/scan/parquet/element.h"

typedef struct {
    char *name;
    char *folded; /* as a column of a table would be called */
    char *alias;  /* what the engine calls it: its name, unless the engine would mistake that */
    /*
     * TYPE_ARRAY, TYPE_MAP or TYPE_STRUCT, with no spelling, or else the type that holds a leaf's
     * values. That is TYPE_VOID if they are all NULL, and TYPE_COUNT if Hive has none.
     */
    DataType type;
    Element element;     /* without its name, and never repeated */
    GPtrArray *children; /* StoredField: the element, the key and the value, or the fields */
    bool is_nested;

    /* What the row groups tell of a leaf. */
    bool has_bad_statistics;
    bool has_bloom_filter;
    bool may_be_old;    /* may hold a time before 1900, or a date before the Gregorian calendar */
    bool may_be_absurd; /* may hold an INT96 that is no time to Impala */
} StoredField;

typedef struct {
    StoredField *root;
    GPtrArray *leaves; /* borrowed, in the order of a row group's columns */
    bool is_unusual;   /* the engine would misread its names, lists or maps */
} StoredSchema;

/* Reads a footer's list of elements. The caller clears *schema, whatever the result. */
bool schema_read(Compact *in, StoredSchema *schema, GError **error);
void schema_clear(StoredSchema *schema);

static inline const StoredField *stored_child(const StoredField *field, guint index)
{
    return field->children->pdata[index];
}
