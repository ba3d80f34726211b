/* The fields of a file that describes itself, in Hive's types. Each format adds what it needs. */
#pragma once

#include "base/column.h"

/* A table need not declare a file's deepest columns, so this is far above TYPE_MAX_DEPTH. */
#define STORED_MAX_LEVELS 250

typedef struct {
    char *name;
    char *folded; /* as a column of a table would be called */
    char *alias;  /* what the engine calls it: its name, unless the engine would mistake that */
    int id;       /* Iceberg's, or negative */
    /*
     * TYPE_ARRAY, TYPE_MAP or TYPE_STRUCT, with no spelling, or else the type that holds a leaf's
     * values. That is TYPE_VOID if they are all NULL, and TYPE_COUNT if Hive has none.
     */
    DataType type;
    DataType unrounded;  /* of a DOUBLE that stands for a wider decimal than Hive's; else zero */
    bool is_whole;       /* a DECIMAL that stands for a wider integer than Hive's */
    GPtrArray *children; /* the element, the key and the value, or the fields */
} StoredField;

/* `size` is that of the format's own struct, which starts with this one and owns nothing else. */
void *stored_field_new(size_t size, const char *name, size_t length, DataType type);
void stored_field_free(StoredField *field);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StoredField, stored_field_free)

static inline const StoredField *stored_child(const StoredField *field, guint index)
{
    return (const StoredField *)field->children->pdata[index];
}

/* Folds the names in a whole tree, and gives aliases. False if a struct's field needed its own. */
bool stored_settle_names(StoredField *root);

/* Bytes that are the same for two trees only if all of the above is. */
GBytes *stored_describe(const StoredField *root);

/* The columns of a table that fits the file. */
GPtrArray *stored_columns(const StoredField *root, GError **error);
