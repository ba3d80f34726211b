#include "exec/worker/scan/parquet/compact.h"

#include <string.h>

#define MAX_DEPTH 32
#define LONG_LIST 15

static bool fail(Compact *in)
{
    in->failed = true;
    in->at = in->end;
    return false;
}

static bool has_left(Compact *in, uint64_t bytes)
{
    return bytes <= (uint64_t)(in->end - in->at) || fail(in);
}

uint8_t compact_byte(Compact *in)
{
    return has_left(in, 1) ? *in->at++ : 0;
}

static uint64_t read_varint(Compact *in)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = compact_byte(in);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    return fail(in);
}

int64_t compact_integer(Compact *in)
{
    uint64_t zigzag = read_varint(in);
    return (int64_t)(zigzag >> 1 ^ -(zigzag & 1));
}

static CompactBytes take(Compact *in, uint64_t length)
{
    if (!has_left(in, length))
        return (CompactBytes){in->end, 0};
    in->at += length;
    return (CompactBytes){in->at - length, length};
}

CompactBytes compact_bytes(Compact *in)
{
    return take(in, read_varint(in));
}

bool compact_next(Compact *in, CompactField *field)
{
    uint8_t head = compact_byte(in);
    field->type = head & 0xf;
    if (field->type == COMPACT_STOP)
        return false;
    field->id = (int16_t)(head >> 4 ? field->id + (head >> 4) : compact_integer(in));
    return !in->failed;
}

bool compact_is(CompactField field, int id, CompactType type)
{
    return field.id == id && field.type == type;
}

static size_t read_list(Compact *in, CompactType *type)
{
    uint8_t head = compact_byte(in);
    uint64_t count = head >> 4 == LONG_LIST ? read_varint(in) : (uint64_t)head >> 4;
    *type = head & 0xf;
    return has_left(in, count) ? count : 0;
}

size_t compact_structs(Compact *in)
{
    CompactType type;
    size_t count = read_list(in, &type);
    return !count || type == COMPACT_STRUCT ? count : fail(in);
}

static void skip_value(Compact *in, CompactType type, int depth);

/* A field's boolean is in its header. */
static void skip_field(Compact *in, CompactField field, int depth)
{
    if (field.type > COMPACT_FALSE)
        skip_value(in, field.type, depth);
}

static void skip_container(Compact *in, CompactType type, int depth)
{
    if (type == COMPACT_STRUCT) {
        for (CompactField field = {0}; compact_next(in, &field);)
            skip_field(in, field, depth);
    } else if (type == COMPACT_MAP) {
        uint64_t count = read_varint(in);
        for (uint8_t types = count ? compact_byte(in) : 0; count && !in->failed; count--) {
            skip_value(in, types >> 4, depth);
            skip_value(in, types & 0xf, depth);
        }
    } else {
        for (size_t count = read_list(in, &type); count && !in->failed; count--)
            skip_value(in, type, depth);
    }
}

static void skip_value(Compact *in, CompactType type, int depth)
{
    if (type == COMPACT_STOP || type > COMPACT_STRUCT || depth > MAX_DEPTH)
        fail(in);
    else if (type <= COMPACT_I8)
        compact_byte(in);
    else if (type <= COMPACT_I64)
        read_varint(in);
    else if (type <= COMPACT_BINARY)
        take(in, type == COMPACT_DOUBLE ? sizeof(double) : read_varint(in));
    else
        skip_container(in, type, depth + 1);
}

void compact_skip(Compact *in, CompactField field)
{
    skip_field(in, field, 0);
}

int compact_choice(Compact *in)
{
    CompactField field = {0};
    while (compact_next(in, &field))
        compact_skip(in, field);
    return field.id;
}

static void put_byte(GByteArray *out, uint8_t byte)
{
    g_byte_array_append(out, &byte, 1);
}

void compact_put_varint(GByteArray *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        put_byte(out, (uint8_t)value | 0x80);
    put_byte(out, (uint8_t)value);
}

static void put_integer(GByteArray *out, int64_t value)
{
    compact_put_varint(out, (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0));
}

/* The long form, which does not depend on the field before. */
void compact_put_field(GByteArray *out, int id, CompactType type)
{
    put_byte(out, type);
    put_integer(out, id);
}

void compact_put_i32(GByteArray *out, int id, int32_t value)
{
    compact_put_field(out, id, COMPACT_I32);
    put_integer(out, value);
}

void compact_put_i64(GByteArray *out, int id, int64_t value)
{
    compact_put_field(out, id, COMPACT_I64);
    put_integer(out, value);
}

void compact_put_bytes(GByteArray *out, int id, CompactBytes bytes)
{
    compact_put_field(out, id, COMPACT_BINARY);
    compact_put_varint(out, bytes.length);
    g_byte_array_append(out, bytes.at, bytes.length);
}

void compact_put_text(GByteArray *out, int id, const char *text)
{
    compact_put_bytes(out, id, (CompactBytes){(const uint8_t *)text, strlen(text)});
}

static void put_list(GByteArray *out, int id, CompactType of, size_t count)
{
    compact_put_field(out, id, COMPACT_LIST);
    put_byte(out, LONG_LIST << 4 | of);
    compact_put_varint(out, count);
}

void compact_put_structs(GByteArray *out, int id, size_t count)
{
    put_list(out, id, COMPACT_STRUCT, count);
}

void compact_put_i32s(GByteArray *out, int id, const int32_t *values, size_t count)
{
    put_list(out, id, COMPACT_I32, count);
    for (size_t i = 0; i < count; i++)
        put_integer(out, values[i]);
}

void compact_put_texts(GByteArray *out, int id, const GPtrArray *texts)
{
    put_list(out, id, COMPACT_BINARY, texts->len);
    for (guint i = 0; i < texts->len; i++) {
        compact_put_varint(out, strlen(texts->pdata[i]));
        g_byte_array_append(out, texts->pdata[i], strlen(texts->pdata[i]));
    }
}

void compact_put_stop(GByteArray *out)
{
    put_byte(out, COMPACT_STOP);
}

void compact_copy(GByteArray *out, Compact *in, CompactField field)
{
    const uint8_t *start = in->at;
    compact_skip(in, field);
    compact_put_field(out, field.id, field.type);
    g_byte_array_append(out, start, in->at - start);
}
