#include "table/avro/shape.h"

#include <string.h>

#include "base/error.h"
#include "table/field.h"

/* Named types can be used again and again, so a short schema could describe a vast record. */
#define MAX_WEIGHT 20000

typedef struct {
    AvroSchema *schema;
    GHashTable *named; /* by full name; a record's is NULL until it is whole */
    GError **error;
} Compiler;

static const struct {
    const char *type;
    ShapeKind kind;
    size_t size;
} primitives[] = {
    {"null", SHAPE_NULL, 0},    {"boolean", SHAPE_BOOLEAN, 0}, {"int", SHAPE_INTEGER, 0},
    {"long", SHAPE_INTEGER, 0}, {"float", SHAPE_FLOAT, 4},     {"double", SHAPE_DOUBLE, 8},
    {"bytes", SHAPE_BYTES, 0},  {"string", SHAPE_BYTES, 0},
};

static AvroShape *shape_new(Compiler *compiler, ShapeKind kind, const char *type,
                            const json_t *notes, size_t count)
{
    AvroShape *shape = g_malloc0(sizeof *shape + count * sizeof *shape->members);
    *shape = (AvroShape){.kind = kind, .type = type, .notes = notes, .weight = 1};
    g_ptr_array_add(compiler->schema->shapes, shape);
    return shape;
}

static char *full_name(const char *space, const char *name)
{
    return strchr(name, '.') || !*space ? g_strdup(name) : g_strconcat(space, ".", name, NULL);
}

static const AvroShape *compile_name(Compiler *compiler, const char *space, const char *name,
                                     const json_t *notes)
{
    for (size_t i = 0; i < G_N_ELEMENTS(primitives); i++) {
        if (!g_str_equal(name, primitives[i].type))
            continue;
        AvroShape *shape = shape_new(compiler, primitives[i].kind, primitives[i].type, notes, 0);
        shape->size = primitives[i].size;
        return shape;
    }
    g_autofree char *full = full_name(space, name);
    void *shape = NULL;
    if (!g_hash_table_lookup_extended(compiler->named, full, NULL, &shape) &&
        !g_hash_table_lookup_extended(compiler->named, name, NULL, &shape))
        error_set(compiler->error, ERR_DATA, "its schema has the unknown type '%s'", name);
    else if (!shape)
        error_set(compiler->error, ERR_UNSUPPORTED,
                  "its schema has the type '%s', which contains itself, as no column can", name);
    return shape;
}

static const AvroShape *compile(Compiler *compiler, const char *space, const json_t *type);

static bool add_member(Compiler *compiler, const char *space, AvroShape *shape, const json_t *type,
                       const json_t *field)
{
    const AvroShape *member = compile(compiler, space, type);
    if (!member)
        return false;
    const json_t *id = json_object_get(field, "field-id");
    shape->members[shape->count++] =
        (AvroMember){json_is_integer(id) ? (int)json_integer_value(id) : -1, member, field};
    shape->weight += member->weight;
    shape->height = MAX(shape->height, member->height + 1);
    return (shape->weight <= MAX_WEIGHT && shape->height <= STORED_MAX_LEVELS) ||
           error_set(compiler->error, ERR_LIMIT, "its schema has over %d types or %d levels",
                     MAX_WEIGHT, STORED_MAX_LEVELS);
}

static const AvroShape *refuse(Compiler *compiler, const char *what)
{
    error_set(compiler->error, ERR_DATA, "its schema has %s", what);
    return NULL;
}

static const AvroShape *compile_record(Compiler *compiler, const char *space, const json_t *type)
{
    const json_t *fields = json_object_get(type, "fields");
    if (!json_is_array(fields))
        return refuse(compiler, "a record with no list of fields");
    AvroShape *shape = shape_new(compiler, SHAPE_RECORD, "record", type, json_array_size(fields));
    for (size_t i = 0; i < json_array_size(fields); i++) {
        const json_t *field = json_array_get(fields, i);
        if (!json_text_of(field, "name"))
            return refuse(compiler, "a field with no name");
        if (!add_member(compiler, space, shape, json_object_get(field, "type"), field))
            return NULL;
    }
    return shape;
}

static const AvroShape *compile_named(Compiler *compiler, const char *space, const json_t *type)
{
    const char *name = json_text_of(type, "name");
    const char *stated = json_text_of(type, "namespace");
    g_autofree char *full = full_name(stated ? stated : space, name ? name : "");
    const char *dot = strrchr(full, '.');
    g_autofree char *inner = g_strndup(full, dot ? (size_t)(dot - full) : 0);
    g_hash_table_insert(compiler->named, g_strdup(full), NULL);
    const AvroShape *shape = NULL;
    if (json_text_is(type, "type", "enum")) {
        shape = shape_new(compiler, SHAPE_INTEGER, "enum", type, 0);
    } else if (json_text_is(type, "type", "fixed")) {
        AvroShape *fixed = shape_new(compiler, SHAPE_FIXED, "fixed", type, 0);
        fixed->size = (size_t)json_integer_of(type, "size");
        shape = fixed;
    } else {
        shape = compile_record(compiler, inner, type);
    }
    g_hash_table_insert(compiler->named, g_strdup(full), (AvroShape *)shape);
    return shape;
}

static const AvroShape *compile_object(Compiler *compiler, const char *space, const json_t *type)
{
    static const char *const named[] = {"record", "error", "enum", "fixed", NULL};
    const char *word = json_text_of(type, "type");
    if (!word)
        return compile(compiler, space, json_object_get(type, "type"));
    if (g_strv_contains(named, word))
        return compile_named(compiler, space, type);
    bool is_array = g_str_equal(word, "array");
    if (!is_array && !g_str_equal(word, "map"))
        return compile_name(compiler, space, word, type);
    AvroShape *shape = shape_new(compiler, is_array ? SHAPE_ARRAY : SHAPE_MAP, word, type, 1);
    const json_t *items = json_object_get(type, is_array ? "items" : "values");
    return add_member(compiler, space, shape, items, NULL) ? shape : NULL;
}

static const AvroShape *compile(Compiler *compiler, const char *space, const json_t *type)
{
    if (json_is_string(type))
        return compile_name(compiler, space, json_string_value(type), NULL);
    if (json_is_object(type))
        return compile_object(compiler, space, type);
    if (!json_is_array(type))
        return refuse(compiler, "something else where a type should be");
    AvroShape *shape = shape_new(compiler, SHAPE_UNION, "union", NULL, json_array_size(type));
    for (size_t i = 0; i < json_array_size(type); i++) {
        if (!add_member(compiler, space, shape, json_array_get(type, i), NULL))
            return NULL;
        if (shape->members[i].shape->kind == SHAPE_UNION)
            return refuse(compiler, "a union in a union");
    }
    return shape;
}

AvroSchema *avro_schema_new(json_t *json, GError **error)
{
    g_autoptr(AvroSchema) schema = g_new(AvroSchema, 1);
    *schema = (AvroSchema){NULL, json_incref(json), g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!(schema->record = compile(&(Compiler){schema, named, error}, "", json)))
        return NULL;
    if (schema->record->kind == SHAPE_RECORD)
        return g_steal_pointer(&schema);
    error_set(error, ERR_UNSUPPORTED, "its schema is of the type %s, and a table's is a record",
              schema->record->type);
    return NULL;
}

void avro_schema_free(AvroSchema *schema)
{
    json_decref(schema->json);
    g_ptr_array_unref(schema->shapes);
    g_free(schema);
}

const AvroShape *avro_shape_if_present(const AvroShape *shape)
{
    const AvroShape *only = NULL;
    for (guint i = 0; shape->kind == SHAPE_UNION && i < shape->count; i++) {
        if (shape->members[i].shape->kind == SHAPE_NULL)
            continue;
        if (only)
            return shape;
        only = shape->members[i].shape;
    }
    return only ? only : shape;
}
