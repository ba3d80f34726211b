#include "table/avro/cursor.h"

#include <string.h>

void avro_break(AvroCursor *cursor)
{
    cursor->at = cursor->end;
    cursor->is_broken = true;
}

bool avro_next_item(AvroCursor *cursor, int64_t *left)
{
    if (*left == 0) {
        int64_t count = avro_take_integer(cursor);
        /* A negative count is followed by the size of its items. */
        if (count < 0)
            avro_take_integer(cursor);
        int64_t most = cursor->end - cursor->at;
        if (count > most || count < -most)
            avro_break(cursor);
        else
            *left = ABS(count);
    }
    return !cursor->is_broken && (*left)-- > 0;
}

const AvroShape *avro_choose(AvroCursor *cursor, const AvroShape *shape)
{
    if (shape->kind == SHAPE_UNION) {
        uint64_t branch = (uint64_t)avro_take_integer(cursor);
        if (branch >= shape->count) {
            avro_break(cursor);
            return NULL;
        }
        shape = shape->members[branch].shape;
    }
    return shape->kind == SHAPE_NULL || cursor->is_broken ? NULL : shape;
}

const AvroShape *avro_expect(AvroCursor *cursor, const AvroShape *shape, ShapeKind kind)
{
    shape = avro_choose(cursor, shape);
    if (!shape || shape->kind == kind)
        return shape;
    avro_break(cursor);
    return NULL;
}

int64_t avro_integer(AvroCursor *cursor, const AvroShape *shape, int64_t otherwise)
{
    shape = avro_choose(cursor, shape);
    if (!shape)
        return otherwise;
    if (shape->kind == SHAPE_INTEGER)
        return avro_take_integer(cursor);
    /* True is the byte 1, which as an integer reads -1. */
    if (shape->kind == SHAPE_BOOLEAN)
        return avro_take_integer(cursor) != 0;
    avro_break(cursor);
    return otherwise;
}

Bytes avro_take_bytes(AvroCursor *cursor, const AvroShape *shape)
{
    shape = avro_choose(cursor, shape);
    if (shape && shape->kind == SHAPE_BYTES)
        return avro_take_counted(cursor);
    if (shape && shape->size)
        return avro_take(cursor, shape->size);
    if (shape)
        avro_break(cursor);
    return (Bytes){0};
}

char *avro_text(AvroCursor *cursor, const AvroShape *shape)
{
    Bytes bytes = avro_take_bytes(cursor, shape);
    if (!bytes.data || memchr(bytes.data, '\0', bytes.length))
        return NULL;
    return g_strndup((const char *)bytes.data, bytes.length);
}

void avro_pass_over(AvroCursor *cursor, const AvroShape *shape)
{
    switch (shape->kind) {
    case SHAPE_NULL:
        break;
    case SHAPE_BOOLEAN:
    case SHAPE_INTEGER:
        avro_take_integer(cursor);
        break;
    case SHAPE_FLOAT:
    case SHAPE_DOUBLE:
    case SHAPE_FIXED:
        avro_take(cursor, shape->size);
        break;
    case SHAPE_BYTES:
        avro_take_counted(cursor);
        break;
    case SHAPE_RECORD:
        for (guint i = 0; i < shape->count; i++)
            avro_pass_over(cursor, shape->members[i].shape);
        break;
    case SHAPE_ARRAY:
    case SHAPE_MAP:
        for (int64_t left = 0; avro_next_item(cursor, &left);) {
            const uint8_t *start = cursor->at;
            if (shape->kind == SHAPE_MAP)
                avro_take_counted(cursor);
            avro_pass_over(cursor, shape->members[0].shape);
            /* Items that take no room would let a small file take a long time. */
            if (cursor->at == start)
                avro_break(cursor);
        }
        break;
    case SHAPE_UNION:
        shape = avro_choose(cursor, shape);
        if (shape)
            avro_pass_over(cursor, shape);
        break;
    }
}
