#include "metastore/thrift.h"

#include <stdio.h>
#include <string.h>

#define MAX_DEPTH 32
#define ID_CHARACTERS 12

static size_t width_of(ThriftType type)
{
    static const size_t widths[THRIFT_STRING] = {
        [THRIFT_BOOL] = 1, [THRIFT_BYTE] = 1, [THRIFT_DOUBLE] = 8,
        [THRIFT_I16] = 2,  [THRIFT_I32] = 4,  [THRIFT_I64] = 8};
    return type < THRIFT_STRING ? widths[type] : 0;
}

void thrift_put_integer(GByteArray *out, int64_t value, size_t bytes)
{
    uint64_t ordered = GUINT64_TO_BE((uint64_t)value);
    g_byte_array_append(out, (const uint8_t *)&ordered + sizeof ordered - bytes, (guint)bytes);
}

void thrift_put_string(GByteArray *out, const char *text)
{
    thrift_put_integer(out, (int64_t)strlen(text), sizeof(int32_t));
    g_byte_array_append(out, (const uint8_t *)text, (guint)strlen(text));
}

void thrift_put_stop(GByteArray *out)
{
    thrift_put_integer(out, THRIFT_STOP, 1);
}

void thrift_field(GByteArray *out, int id, ThriftType type)
{
    thrift_put_integer(out, type, 1);
    thrift_put_integer(out, id, sizeof(int16_t));
}

void thrift_field_integer(GByteArray *out, int id, ThriftType type, int64_t value)
{
    thrift_field(out, id, type);
    thrift_put_integer(out, value, width_of(type));
}

void thrift_field_text(GByteArray *out, int id, const char *text)
{
    thrift_field(out, id, THRIFT_STRING);
    thrift_put_string(out, text);
}

void thrift_field_list(GByteArray *out, int id, ThriftType of, size_t count)
{
    thrift_field(out, id, THRIFT_LIST);
    thrift_put_integer(out, of, 1);
    thrift_put_integer(out, (int64_t)count, sizeof(int32_t));
}

void thrift_field_map_of_texts(GByteArray *out, int id, size_t count)
{
    thrift_field(out, id, THRIFT_MAP);
    thrift_put_integer(out, THRIFT_STRING, 1);
    thrift_put_integer(out, THRIFT_STRING, 1);
    thrift_put_integer(out, (int64_t)count, sizeof(int32_t));
}

static Bytes take(ThriftIn *in, size_t length)
{
    while (!in->is_broken && length > in->bytes->len - in->at)
        in->is_broken = !in->await || !in->await(in);
    if (in->is_broken)
        return (Bytes){(const uint8_t *)"", 0};
    in->at += length;
    return (Bytes){in->bytes->data + in->at - length, length};
}

int64_t thrift_take_integer(ThriftIn *in, size_t bytes)
{
    Bytes taken = take(in, bytes);
    uint64_t value = taken.length && taken.data[0] & 0x80 ? UINT64_MAX : 0;
    for (size_t i = 0; i < taken.length; i++)
        value = value << 8 | taken.data[i];
    return (int64_t)value;
}

static size_t take_count(ThriftIn *in)
{
    int64_t count = thrift_take_integer(in, sizeof(int32_t));
    in->is_broken |= count < 0;
    return (size_t)MAX(count, 0);
}

Bytes thrift_take_string(ThriftIn *in)
{
    return take(in, take_count(in));
}

static ThriftType take_type(ThriftIn *in)
{
    return (ThriftType)(uint8_t)thrift_take_integer(in, 1);
}

bool thrift_next_field(ThriftIn *in, int *id, ThriftType *type)
{
    if ((*type = take_type(in)) != THRIFT_STOP)
        *id = (int)thrift_take_integer(in, sizeof(int16_t));
    return *type != THRIFT_STOP && !in->is_broken;
}

static json_t *take_value(ThriftIn *in, ThriftType type, int depth);

static json_t *take_struct(ThriftIn *in, int depth)
{
    json_t *fields = json_object();
    int id = 0;
    for (ThriftType type; thrift_next_field(in, &id, &type);) {
        char key[ID_CHARACTERS];
        snprintf(key, sizeof key, "%d", id);
        json_object_set_new(fields, key, take_value(in, type, depth));
    }
    return fields;
}

/* Only keys that are strings are kept. */
static json_t *take_map(ThriftIn *in, int depth)
{
    json_t *entries = json_object();
    ThriftType keys = take_type(in);
    ThriftType values = take_type(in);
    for (size_t count = take_count(in); count && !in->is_broken; count--) {
        g_autoptr(json_t) key = take_value(in, keys, depth);
        json_object_set_new(entries, json_string_value(key), take_value(in, values, depth));
    }
    return entries;
}

static json_t *take_value(ThriftIn *in, ThriftType type, int depth)
{
    in->is_broken |= depth++ > MAX_DEPTH;
    if (width_of(type))
        return json_integer(thrift_take_integer(in, width_of(type)));
    if (type == THRIFT_STRING) {
        Bytes bytes = thrift_take_string(in);
        g_autofree char *text = g_utf8_make_valid((const char *)bytes.data, (gssize)bytes.length);
        return json_string(text);
    }
    if (type == THRIFT_STRUCT || type == THRIFT_MAP)
        return (type == THRIFT_STRUCT ? take_struct : take_map)(in, depth);
    in->is_broken |= type != THRIFT_LIST && type != THRIFT_SET;
    json_t *items = json_array();
    ThriftType of = take_type(in);
    for (size_t count = take_count(in); count && !in->is_broken; count--)
        json_array_append_new(items, take_value(in, of, depth));
    return items;
}

json_t *thrift_take(ThriftIn *in, ThriftType type)
{
    g_autoptr(json_t) value = take_value(in, type, 0);
    return in->is_broken ? NULL : g_steal_pointer(&value);
}

json_t *thrift_get(const json_t *value, int id)
{
    char key[ID_CHARACTERS];
    snprintf(key, sizeof key, "%d", id);
    return json_object_get(value, key);
}
