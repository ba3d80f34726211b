/*
 * Reads Avro container files straight from their bytes. libavro's reader hides the ids of fields,
 * builds every value that we would skip, and allocates any length a file claims.
 */
#pragma once

#include "base/bytes.h"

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
} AvroMember;

/* A type in the writer's schema. */
struct AvroShape {
    ShapeKind kind;
    size_t size;   /* of a fixed, a float or a double */
    size_t weight; /* how many types it is made of, itself included */
    guint count;
    AvroMember members[]; /* a record's fields, a union's branches, or the one type of the items */
};

/* A place in a block of records. After a fault it stays broken, and reads give nothing. */
typedef struct {
    const uint8_t *at;
    const uint8_t *end;
    bool is_broken;
} AvroCursor;

typedef struct AvroIn AvroIn;

/*
 * Reads the header of a file of records, which may hold `most_bytes` once unpacked. `name` is for
 * errors.
 */
AvroIn *avro_in_new(const char *name, GBytes *contents, size_t most_bytes, GError **error);
void avro_in_free(AvroIn *in);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AvroIn, avro_in_free)

size_t avro_in_size(const AvroIn *in);

/* An entry of the header's metadata, or NULL. */
const char *avro_in_property(const AvroIn *in, const char *key);

/* Must consume one record. Bytes that it reads are valid only until it returns. */
typedef bool (*AvroVisit)(AvroCursor *cursor, const AvroShape *record, void *data, GError **error);

/* Visits every record. A file that is cut or damaged is an error, which names it. */
bool avro_in_each(AvroIn *in, AvroVisit visit, void *data, GError **error);

void avro_in_break(AvroCursor *cursor);
void avro_in_skip(AvroCursor *cursor, const AvroShape *shape);

/* The type of the value that comes next, after a union's choice. NULL if the value is null. */
const AvroShape *avro_in_choose(AvroCursor *cursor, const AvroShape *shape);

/* The same for a value that must be of this kind if it is not null. */
const AvroShape *avro_in_expect(AvroCursor *cursor, const AvroShape *shape, ShapeKind kind);

/* Each takes an optional value too. A boolean reads as an integer, and a real as its bytes. */
int64_t avro_in_integer(AvroCursor *cursor, const AvroShape *shape, int64_t otherwise);
Bytes avro_in_bytes(AvroCursor *cursor, const AvroShape *shape);

/* A copy of a string. NULL for null, and for one with a NUL in it. */
char *avro_in_text(AvroCursor *cursor, const AvroShape *shape);

/* Whether an array has another item. *left starts at 0. */
bool avro_in_next_item(AvroCursor *cursor, int64_t *left);
