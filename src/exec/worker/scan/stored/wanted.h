/* A table's column, or a part of one, and how it is found among a file's fields. */
#pragma once

#include "table/field.h"
#include "table/iceberg/schema.h"

typedef struct {
    const char *name;
    DataType type;
    const IcebergField *field; /* NULL to go by name */
    const json_t *mapping;     /* the level of the name mapping that has the field; may be NULL */
} Wanted;

/* `members` are those of the parent's type. */
Wanted wanted_member(Wanted parent, const GPtrArray *members, guint index);

/* NULL if the struct lacks it. */
const StoredField *wanted_find(Wanted wanted, const StoredField *parent);

/* Whether a level of a name mapping has a field of this name. */
bool wanted_is_mapped(const json_t *mapping, const char *name);
