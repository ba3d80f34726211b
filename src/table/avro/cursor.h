/*
 * Reads Avro's values straight from their bytes. libavro's reader hides the ids of fields, builds
 * every value that we would skip, and allocates any length a file claims.
 */
#pragma once

#include "base/bytes.h"
#include "table/avro/shape.h"

/* A place in a block of records. After a fault it stays broken, and reads give nothing. */
typedef struct {
    const uint8_t *at;
    const uint8_t *end;
    bool is_broken;
} AvroCursor;

void avro_break(AvroCursor *cursor);

static inline int64_t avro_take_integer(AvroCursor *cursor)
{
    uint64_t zigzag = 0;
    for (int shift = 0; shift < 64 && cursor->at < cursor->end; shift += 7) {
        uint8_t byte = *cursor->at++;
        zigzag |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return (int64_t)(zigzag >> 1) ^ -(int64_t)(zigzag & 1);
    }
    avro_break(cursor);
    return 0;
}

static inline Bytes avro_take(AvroCursor *cursor, uint64_t length)
{
    if (cursor->is_broken || length > (uint64_t)(cursor->end - cursor->at)) {
        avro_break(cursor);
        return (Bytes){0};
    }
    cursor->at += length;
    return (Bytes){cursor->at - length, length};
}

static inline Bytes avro_take_counted(AvroCursor *cursor)
{
    return avro_take(cursor, (uint64_t)avro_take_integer(cursor));
}

void avro_pass_over(AvroCursor *cursor, const AvroShape *shape);

/* The type of the value that comes next, after a union's choice. NULL if the value is null. */
const AvroShape *avro_choose(AvroCursor *cursor, const AvroShape *shape);

/* The same for a value that must be of this kind if it is not null. */
const AvroShape *avro_expect(AvroCursor *cursor, const AvroShape *shape, ShapeKind kind);

/* Each takes an optional value too. A boolean reads as an integer, and a real as its bytes. */
int64_t avro_integer(AvroCursor *cursor, const AvroShape *shape, int64_t otherwise);
Bytes avro_take_bytes(AvroCursor *cursor, const AvroShape *shape);

/* A copy of a string. NULL for null, and for one with a NUL in it. */
char *avro_text(AvroCursor *cursor, const AvroShape *shape);

/* Whether an array has another item. *left starts at 0. */
bool avro_next_item(AvroCursor *cursor, int64_t *left);
