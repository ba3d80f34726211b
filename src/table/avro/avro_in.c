#include "table/avro/avro_in.h"

#include <string.h>

#include "base/error.h"
#include "base/json.h"
#include "base/pace.h"

#define MAGIC "Obj\1"
#define MARKER_BYTES 16
/* Named types can be used again and again, so a short schema could describe a vast record. */
#define MAX_WEIGHT 20000

struct AvroIn {
    char *name;
    GBytes *contents;
    size_t most_bytes;
    GHashTable *properties;
    GPtrArray *shapes;
    GHashTable *named_shapes;
    const AvroShape *record;
    Bytes marker;
    bool is_deflated;
    AvroCursor blocks;
};

void avro_in_break(AvroCursor *cursor)
{
    cursor->at = cursor->end;
    cursor->is_broken = true;
}

static int64_t take_integer(AvroCursor *cursor)
{
    uint64_t zigzag = 0;
    for (int shift = 0; shift < 64 && cursor->at < cursor->end; shift += 7) {
        uint8_t byte = *cursor->at++;
        zigzag |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return (int64_t)(zigzag >> 1) ^ -(int64_t)(zigzag & 1);
    }
    avro_in_break(cursor);
    return 0;
}

static Bytes take(AvroCursor *cursor, uint64_t length)
{
    if (cursor->is_broken || length > (uint64_t)(cursor->end - cursor->at)) {
        avro_in_break(cursor);
        return (Bytes){0};
    }
    cursor->at += length;
    return (Bytes){cursor->at - length, length};
}

static Bytes take_counted(AvroCursor *cursor)
{
    return take(cursor, (uint64_t)take_integer(cursor));
}

bool avro_in_next_item(AvroCursor *cursor, int64_t *left)
{
    if (*left == 0) {
        int64_t count = take_integer(cursor);
        /* A negative count is followed by the size of its items. */
        if (count < 0)
            take_integer(cursor);
        int64_t most = cursor->end - cursor->at;
        if (count > most || count < -most)
            avro_in_break(cursor);
        else
            *left = ABS(count);
    }
    return !cursor->is_broken && (*left)-- > 0;
}

const AvroShape *avro_in_choose(AvroCursor *cursor, const AvroShape *shape)
{
    if (shape->kind == SHAPE_UNION) {
        uint64_t branch = (uint64_t)take_integer(cursor);
        if (branch >= shape->count) {
            avro_in_break(cursor);
            return NULL;
        }
        shape = shape->members[branch].shape;
    }
    return shape->kind == SHAPE_NULL || cursor->is_broken ? NULL : shape;
}

const AvroShape *avro_in_expect(AvroCursor *cursor, const AvroShape *shape, ShapeKind kind)
{
    shape = avro_in_choose(cursor, shape);
    if (!shape || shape->kind == kind)
        return shape;
    avro_in_break(cursor);
    return NULL;
}

int64_t avro_in_integer(AvroCursor *cursor, const AvroShape *shape, int64_t otherwise)
{
    shape = avro_in_choose(cursor, shape);
    if (!shape)
        return otherwise;
    if (shape->kind == SHAPE_INTEGER)
        return take_integer(cursor);
    /* True is the byte 1, which as an integer reads -1. */
    if (shape->kind == SHAPE_BOOLEAN)
        return take_integer(cursor) != 0;
    avro_in_break(cursor);
    return otherwise;
}

Bytes avro_in_bytes(AvroCursor *cursor, const AvroShape *shape)
{
    shape = avro_in_choose(cursor, shape);
    if (shape && shape->kind == SHAPE_BYTES)
        return take_counted(cursor);
    if (shape && shape->size)
        return take(cursor, shape->size);
    if (shape)
        avro_in_break(cursor);
    return (Bytes){0};
}

char *avro_in_text(AvroCursor *cursor, const AvroShape *shape)
{
    Bytes bytes = avro_in_bytes(cursor, shape);
    if (!bytes.data || memchr(bytes.data, '\0', bytes.length))
        return NULL;
    return g_strndup((const char *)bytes.data, bytes.length);
}

void avro_in_skip(AvroCursor *cursor, const AvroShape *shape)
{
    switch (shape->kind) {
    case SHAPE_NULL:
        break;
    case SHAPE_BOOLEAN:
    case SHAPE_INTEGER:
        take_integer(cursor);
        break;
    case SHAPE_FLOAT:
    case SHAPE_DOUBLE:
    case SHAPE_FIXED:
        take(cursor, shape->size);
        break;
    case SHAPE_BYTES:
        take_counted(cursor);
        break;
    case SHAPE_RECORD:
        for (guint i = 0; i < shape->count; i++)
            avro_in_skip(cursor, shape->members[i].shape);
        break;
    case SHAPE_ARRAY:
    case SHAPE_MAP:
        for (int64_t left = 0; avro_in_next_item(cursor, &left);) {
            const uint8_t *start = cursor->at;
            if (shape->kind == SHAPE_MAP)
                take_counted(cursor);
            avro_in_skip(cursor, shape->members[0].shape);
            /* Items that take no room would let a small file take a long time. */
            if (cursor->at == start)
                avro_in_break(cursor);
        }
        break;
    case SHAPE_UNION:
        shape = avro_in_choose(cursor, shape);
        if (shape)
            avro_in_skip(cursor, shape);
        break;
    }
}

static AvroShape *shape_new(AvroIn *in, ShapeKind kind, size_t count)
{
    AvroShape *shape = g_malloc0(sizeof *shape + count * sizeof *shape->members);
    shape->kind = kind;
    shape->weight = 1;
    g_ptr_array_add(in->shapes, shape);
    return shape;
}

static const AvroShape *compile_name(AvroIn *in, const char *name)
{
    static const struct {
        const char *name;
        ShapeKind kind;
        size_t size;
    } primitives[] = {
        {"null", SHAPE_NULL, 0},    {"boolean", SHAPE_BOOLEAN, 0}, {"int", SHAPE_INTEGER, 0},
        {"long", SHAPE_INTEGER, 0}, {"float", SHAPE_FLOAT, 4},     {"double", SHAPE_DOUBLE, 8},
        {"bytes", SHAPE_BYTES, 0},  {"string", SHAPE_BYTES, 0},    {"enum", SHAPE_INTEGER, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(primitives); i++) {
        if (strcmp(name, primitives[i].name) != 0)
            continue;
        AvroShape *shape = shape_new(in, primitives[i].kind, 0);
        shape->size = primitives[i].size;
        return shape;
    }
    const char *dot = strrchr(name, '.');
    return g_hash_table_lookup(in->named_shapes, dot ? dot + 1 : name);
}

static const AvroShape *compile(AvroIn *in, const json_t *type);

static bool add_member(AvroIn *in, AvroShape *shape, const json_t *type, const json_t *id)
{
    const AvroShape *member = compile(in, type);
    if (!member)
        return false;
    shape->members[shape->count++] =
        (AvroMember){json_is_integer(id) ? (int)json_integer_value(id) : -1, member};
    shape->weight += member->weight;
    return shape->weight <= MAX_WEIGHT;
}

static const AvroShape *compile_object(AvroIn *in, const json_t *type)
{
    if (json_text_is(type, "type", "record")) {
        const json_t *fields = json_object_get(type, "fields");
        AvroShape *shape = shape_new(in, SHAPE_RECORD, json_array_size(fields));
        for (size_t i = 0; i < json_array_size(fields); i++) {
            const json_t *field = json_array_get(fields, i);
            if (!add_member(in, shape, json_object_get(field, "type"),
                            json_object_get(field, "field-id")))
                return NULL;
        }
        return shape;
    }
    if (json_text_is(type, "type", "fixed")) {
        AvroShape *shape = shape_new(in, SHAPE_FIXED, 0);
        shape->size = (size_t)json_integer_of(type, "size");
        return shape;
    }
    bool is_array = json_text_is(type, "type", "array");
    if (!is_array && !json_text_is(type, "type", "map"))
        return compile(in, json_object_get(type, "type"));
    AvroShape *shape = shape_new(in, is_array ? SHAPE_ARRAY : SHAPE_MAP, 1);
    return add_member(in, shape, json_object_get(type, is_array ? "items" : "values"), NULL) ? shape
                                                                                             : NULL;
}

/* A name is known only once its type is whole, so no type can contain itself. */
static const AvroShape *compile(AvroIn *in, const json_t *type)
{
    if (json_is_string(type))
        return compile_name(in, json_string_value(type));
    if (json_is_array(type)) {
        AvroShape *shape = shape_new(in, SHAPE_UNION, json_array_size(type));
        for (size_t i = 0; i < json_array_size(type); i++)
            if (!add_member(in, shape, json_array_get(type, i), NULL))
                return NULL;
        return shape;
    }
    const AvroShape *shape = json_is_object(type) ? compile_object(in, type) : NULL;
    const char *name = json_text_of(type, "name");
    if (shape && name) {
        const char *dot = strrchr(name, '.');
        g_hash_table_insert(in->named_shapes, g_strdup(dot ? dot + 1 : name), (AvroShape *)shape);
    }
    return shape;
}

static char *take_text(AvroCursor *cursor)
{
    Bytes bytes = take_counted(cursor);
    return bytes.data ? g_strndup((const char *)bytes.data, bytes.length) : g_strdup("");
}

static bool read_header(AvroIn *in, GError **error)
{
    AvroCursor *cursor = &in->blocks;
    Bytes magic = {(const uint8_t *)MAGIC, strlen(MAGIC)};
    if (!bytes_equal(take(cursor, magic.length), magic))
        return error_set(error, ERR_DATA, "It is not an Avro file");
    for (int64_t left = 0; avro_in_next_item(cursor, &left);) {
        char *key = take_text(cursor);
        g_hash_table_insert(in->properties, key, take_text(cursor));
    }
    in->marker = take(cursor, MARKER_BYTES);
    const char *text = avro_in_property(in, "avro.schema");
    g_autoptr(json_t) schema = text ? json_loads(text, 0, NULL) : NULL;
    in->record = compile(in, schema);
    if (cursor->is_broken || !in->record || in->record->kind != SHAPE_RECORD)
        return error_set(error, ERR_DATA, "Its header is cut short or damaged");
    const char *codec = avro_in_property(in, "avro.codec");
    in->is_deflated = g_strcmp0(codec, "deflate") == 0;
    return !codec || in->is_deflated || strcmp(codec, "null") == 0 ||
           error_set(error, ERR_UNSUPPORTED, "The Avro codec %s is not supported", codec);
}

AvroIn *avro_in_new(const char *name, GBytes *contents, size_t most_bytes, GError **error)
{
    gsize length;
    const uint8_t *data = g_bytes_get_data(contents, &length);
    g_autoptr(AvroIn) in = g_new(AvroIn, 1);
    *in = (AvroIn){.name = g_strdup(name),
                   .contents = g_bytes_ref(contents),
                   .most_bytes = most_bytes,
                   .properties = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                   .shapes = g_ptr_array_new_with_free_func(g_free),
                   .named_shapes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                   .blocks = {data, data + length, false}};
    if (read_header(in, error))
        return g_steal_pointer(&in);
    g_prefix_error(error, "Cannot read %s: ", name);
    return NULL;
}

void avro_in_free(AvroIn *in)
{
    if (!in)
        return;
    g_free(in->name);
    g_bytes_unref(in->contents);
    g_hash_table_unref(in->properties);
    g_ptr_array_unref(in->shapes);
    g_hash_table_unref(in->named_shapes);
    g_free(in);
}

size_t avro_in_size(const AvroIn *in)
{
    return g_bytes_get_size(in->contents);
}

const char *avro_in_property(const AvroIn *in, const char *key)
{
    return g_hash_table_lookup(in->properties, key);
}

static bool refuse_damage(GError **error)
{
    g_clear_error(error);
    return error_set(error, ERR_DATA, "It is cut short or damaged");
}

static bool visit_blocks(AvroIn *in, AvroVisit visit, void *data, GError **error)
{
    g_autoptr(GByteArray) plain = g_byte_array_new();
    size_t total = 0;
    for (AvroCursor blocks = in->blocks; blocks.at < blocks.end;) {
        int64_t count = take_integer(&blocks);
        Bytes block = take_counted(&blocks);
        if (!bytes_equal(take(&blocks, MARKER_BYTES), in->marker))
            return refuse_damage(error);
        if (in->is_deflated) {
            if (!bytes_inflate(block, false, in->most_bytes, g_byte_array_set_size(plain, 0)))
                return refuse_damage(error);
            block = (Bytes){plain->data, plain->len};
        }
        total += block.length;
        if (total > in->most_bytes)
            return error_set(error, ERR_LIMIT, "It holds more than %zu MB", in->most_bytes >> 20);
        AvroCursor cursor = {block.data, block.data + block.length, (uint64_t)count > block.length};
        for (; count > 0 && !cursor.is_broken; count--)
            if (!pace_check(error) ||
                (!visit(&cursor, in->record, data, error) && !cursor.is_broken))
                return false;
        if (cursor.is_broken || cursor.at != cursor.end)
            return refuse_damage(error);
    }
    return true;
}

bool avro_in_each(AvroIn *in, AvroVisit visit, void *data, GError **error)
{
    if (visit_blocks(in, visit, data, error))
        return true;
    g_prefix_error(error, "Cannot read %s: ", in->name);
    return false;
}
