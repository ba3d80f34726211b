/* An Avro schema, as the shapes in which its values are encoded. */
#pragma once

#include "base/json.h"

typedef enum {
    SHAPE_NULL,
    SHAPE_BOOLEAN,
    SHAPE_INTEGER,
    SHAPE_FLOAT,
    SHAPE_DOUBLE,
    SHAPE_BYTES,
    SHAPE_FIXED,
    SHAPE_RECORD,
    SHAPE_ARRAY,
    SHAPE_MAP,
    SHAPE_UNION,
} ShapeKind;

typedef struct AvroShape AvroShape;

typedef struct {
    int id; /* of a record's field, or -1 */
    const AvroShape *shape;
    const json_t *field; /* a record's, as it is declared; else NULL */
} AvroMember;

struct AvroShape {
    ShapeKind kind;
    const char *type;    /* Avro's word for it, such as "long" or "enum" */
    const json_t *notes; /* the object that declares it, with any logical type; may be NULL */
    size_t size;         /* of a fixed, a float or a double */
    size_t weight;       /* how many types it is made of, itself included */
    int height;
    guint count;
    AvroMember members[]; /* a record's fields, a union's branches, or the one type of the items */
};

typedef struct {
    const AvroShape *record;
    json_t *json;
    GPtrArray *shapes;
} AvroSchema;

/* For a schema of records. It keeps a reference to `json`. An error starts with "its schema". */
AvroSchema *avro_schema_new(json_t *json, GError **error);
void avro_schema_free(AvroSchema *schema);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AvroSchema, avro_schema_free)

/* The one branch of a union that is not null, if it has just one. Otherwise the shape itself. */
const AvroShape *avro_shape_if_present(const AvroShape *shape);
