/* An Avro schema's fields in Hive's types. */
#pragma once

#include "table/avro/shape.h"
#include "table/field.h"

/*
 * A record's children are the writer's fields in their order, and then those that only the reader
 * has. A union of several types is a struct of its tag and a field for each.
 */
typedef struct {
    StoredField stored;
    const AvroShape *declared; /* as it is encoded; NULL for a union's tag and a map's key */
    const AvroShape *shape;    /* the same without the choice of null */
    const json_t *fallback;    /* of a field that the writer lacks: the reader's default */
    int64_t ticks_per_second;  /* of a timestamp */
    bool is_instant;
} AvroField;

/* `reader` may be NULL. It gives fields their names by its aliases. The tree borrows from both. */
AvroField *avro_fields(const AvroSchema *writer, const AvroSchema *reader);

static inline const AvroField *avro_child(const AvroField *field, guint index)
{
    return field->stored.children->pdata[index];
}
