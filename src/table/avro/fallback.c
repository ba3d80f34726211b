#include "table/avro/fallback.h"

#include <string.h>

#define LAST_BYTE 0xff

static void put_integer(GByteArray *out, int64_t number)
{
    uint64_t zigzag = (uint64_t)number << 1 ^ (number < 0 ? UINT64_MAX : 0);
    do {
        uint8_t byte = (uint8_t)((zigzag & 0x7f) | (zigzag > 0x7f ? 0x80 : 0));
        g_byte_array_append(out, &byte, 1);
    } while (zigzag >>= 7);
}

static void put_counted(GByteArray *out, const void *bytes, size_t length)
{
    put_integer(out, (int64_t)length);
    g_byte_array_append(out, bytes, (guint)length);
}

/* Each character stands for the byte of its number. */
static bool put_bytes(GByteArray *out, const AvroShape *shape, const json_t *value)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    const char *end = json_string_value(value) + json_string_length(value);
    for (const char *at = json_string_value(value); at < end; at = g_utf8_next_char(at)) {
        if (g_utf8_get_char(at) > LAST_BYTE)
            return false;
        g_string_append_c(bytes, (char)g_utf8_get_char(at));
    }
    if (shape->kind == SHAPE_BYTES)
        put_integer(out, (int64_t)bytes->len);
    g_byte_array_append(out, (const uint8_t *)bytes->str, (guint)bytes->len);
    return shape->kind == SHAPE_BYTES || bytes->len == shape->size;
}

static bool put_symbol(GByteArray *out, const AvroShape *shape, const json_t *value)
{
    const json_t *symbols = json_object_get(shape->notes, "symbols");
    for (size_t i = 0; i < json_array_size(symbols); i++) {
        if (json_equal(json_array_get(symbols, i), value)) {
            put_integer(out, (int64_t)i);
            return true;
        }
    }
    return false;
}

static bool put_real(GByteArray *out, const AvroShape *shape, const json_t *value)
{
    char *rest = "";
    /* JSON has no numbers for NaN and the infinities. */
    double wide = json_is_string(value) ? g_ascii_strtod(json_string_value(value), &rest)
                                        : json_number_value(value);
    float narrow = (float)wide;
    g_byte_array_append(out, shape->kind == SHAPE_FLOAT ? (void *)&narrow : (void *)&wide,
                        (guint)shape->size);
    return json_is_number(value) || (json_string_length(value) && !*rest);
}

static bool put_items(GByteArray *out, const AvroShape *shape, const json_t *value)
{
    bool fits = shape->kind == SHAPE_MAP ? json_is_object(value) : json_is_array(value);
    const char *key = NULL;
    json_t *item = NULL;
    json_object_foreach ((json_t *)value, key, item) {
        put_integer(out, 1);
        put_counted(out, key, strlen(key));
        fits = fits && avro_encode_fallback(out, shape->members[0].shape, item);
    }
    for (size_t i = 0; fits && i < json_array_size(value); i++) {
        put_integer(out, 1);
        fits = avro_encode_fallback(out, shape->members[0].shape, json_array_get(value, i));
    }
    put_integer(out, 0);
    return fits;
}

static bool put_record(GByteArray *out, const AvroShape *shape, const json_t *value)
{
    bool fits = json_is_object(value);
    for (guint i = 0; fits && i < shape->count; i++) {
        AvroMember member = shape->members[i];
        const json_t *given = json_object_get(value, json_text_of(member.field, "name"));
        fits = avro_encode_fallback(out, member.shape,
                                    given ? given : json_object_get(member.field, "default"));
    }
    return fits;
}

static bool put_choice(GByteArray *out, const AvroShape *shape, const json_t *value)
{
    guint start = out->len;
    for (guint i = 0; i < shape->count; i++) {
        put_integer(g_byte_array_set_size(out, start), i);
        if (avro_encode_fallback(out, shape->members[i].shape, value))
            return true;
    }
    return false;
}

bool avro_encode_fallback(GByteArray *out, const AvroShape *shape, const json_t *value)
{
    switch (shape->kind) {
    case SHAPE_NULL:
        return json_is_null(value);
    case SHAPE_BOOLEAN:
        g_byte_array_append(out, &(uint8_t){json_is_true(value)}, 1);
        return json_is_boolean(value);
    case SHAPE_INTEGER:
        if (g_str_equal(shape->type, "enum"))
            return put_symbol(out, shape, value);
        put_integer(out, json_integer_value(value));
        return json_is_integer(value);
    case SHAPE_FLOAT:
    case SHAPE_DOUBLE:
        return put_real(out, shape, value);
    case SHAPE_BYTES:
    case SHAPE_FIXED:
        if (!json_is_string(value))
            return false;
        if (!g_str_equal(shape->type, "string"))
            return put_bytes(out, shape, value);
        put_counted(out, json_string_value(value), json_string_length(value));
        return true;
    case SHAPE_RECORD:
        return put_record(out, shape, value);
    case SHAPE_ARRAY:
    case SHAPE_MAP:
        return put_items(out, shape, value);
    case SHAPE_UNION:
        return put_choice(out, shape, value);
    }
    return false;
}
