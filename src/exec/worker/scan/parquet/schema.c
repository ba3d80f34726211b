#include "exec/worker/scan/parquet/schema.h"

#include <string.h>

#include "base/error.h"

#define UUID_BYTES 16

typedef struct {
    Compact *in;
    size_t left;
    ParquetSchema *schema;
    GError **error;
} Parser;

#define ON(physical) (1U << PHYSICAL_##physical)
#define ON_ANY_BYTES (ON(BYTES) | ON(FIXED_BYTES))

/* Hive has no unsigned types, so each takes the next wider one. */
static const struct {
    unsigned physicals;
    DataType type;
} annotated[ANNOTATION_COUNT] = {
    [ANNOTATION_UTF8] = {ON_ANY_BYTES, {.kind = TYPE_STRING}},
    [ANNOTATION_ENUM] = {ON_ANY_BYTES, {.kind = TYPE_STRING}},
    [ANNOTATION_JSON] = {ON_ANY_BYTES, {.kind = TYPE_STRING}},
    [ANNOTATION_BSON] = {ON_ANY_BYTES, {.kind = TYPE_BINARY}},
    [ANNOTATION_DECIMAL] = {ON(INT32) | ON(INT64) | ON_ANY_BYTES, {.kind = TYPE_DECIMAL}},
    [ANNOTATION_DATE] = {ON(INT32), {.kind = TYPE_DATE}},
    [ANNOTATION_TIME_MILLIS] = {ON(INT32), {.kind = TYPE_STRING}},
    [ANNOTATION_TIME_MICROS] = {ON(INT64), {.kind = TYPE_STRING}},
    [ANNOTATION_TIME_NANOS] = {ON(INT64), {.kind = TYPE_STRING}},
    [ANNOTATION_TIMESTAMP_MILLIS] = {ON(INT64), {.kind = TYPE_TIMESTAMP}},
    [ANNOTATION_TIMESTAMP_MICROS] = {ON(INT64), {.kind = TYPE_TIMESTAMP}},
    [ANNOTATION_TIMESTAMP_NANOS] = {ON(INT64), {.kind = TYPE_TIMESTAMP}},
    [ANNOTATION_UINT_8] = {ON(INT32), {.kind = TYPE_SMALLINT}},
    [ANNOTATION_UINT_16] = {ON(INT32), {.kind = TYPE_INT}},
    [ANNOTATION_UINT_32] = {ON(INT32), {.kind = TYPE_BIGINT}},
    [ANNOTATION_UINT_64] = {ON(INT64), {.kind = TYPE_DECIMAL, .precision = 20}},
    [ANNOTATION_INT_8] = {ON(INT32), {.kind = TYPE_TINYINT}},
    [ANNOTATION_INT_16] = {ON(INT32), {.kind = TYPE_SMALLINT}},
    [ANNOTATION_INT_32] = {ON(INT32), {.kind = TYPE_INT}},
    [ANNOTATION_INT_64] = {ON(INT64), {.kind = TYPE_BIGINT}},
    [ANNOTATION_NULL] = {~0U, {.kind = TYPE_VOID}},
    [ANNOTATION_UUID] = {ON(FIXED_BYTES), {.kind = TYPE_STRING}},
    [ANNOTATION_FLOAT16] = {ON(FIXED_BYTES), {.kind = TYPE_FLOAT}},
};

static DataType type_of_leaf(const Element *leaf)
{
    static const TypeKind plain[] = {TYPE_BOOLEAN, TYPE_INT,    TYPE_BIGINT, TYPE_TIMESTAMP,
                                     TYPE_FLOAT,   TYPE_DOUBLE, TYPE_BINARY, TYPE_BINARY};
    static const DataType none = {.kind = TYPE_COUNT};
    if (leaf->annotation == ANNOTATION_NONE)
        return (DataType){.kind = plain[leaf->physical]};
    if (!(annotated[leaf->annotation].physicals >> leaf->physical & 1) ||
        (leaf->annotation == ANNOTATION_UUID && leaf->length != UUID_BYTES) ||
        (leaf->annotation == ANNOTATION_FLOAT16 && leaf->length != 2))
        return none;
    if (leaf->annotation != ANNOTATION_DECIMAL)
        return annotated[leaf->annotation].type;
    if (leaf->precision < 1 || leaf->scale < 0 || leaf->scale > leaf->precision)
        return none;
    if (leaf->precision <= DECIMAL_MAX_PRECISION)
        return (DataType){.kind = TYPE_DECIMAL, .precision = leaf->precision, .scale = leaf->scale};
    return leaf->physical >= PHYSICAL_BYTES ? (DataType){.kind = TYPE_DOUBLE} : none;
}

static void field_free(ParquetField *field)
{
    stored_field_free((StoredField *)field);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ParquetField, field_free)

static ParquetField *field_new(Element element, TypeKind kind)
{
    ParquetField *field = stored_field_new(sizeof *field, (const char *)element.name.at,
                                           element.name.length, (DataType){.kind = kind});
    field->stored.id = element.id;
    field->element = element;
    field->element.name = (CompactBytes){0};
    return field;
}

static void give_type(ParquetField *leaf)
{
    const Element *element = &leaf->element;
    StoredField *stored = &leaf->stored;
    stored->type = type_of_leaf(element);
    stored->is_whole = element->annotation == ANNOTATION_UINT_64;
    if (stored->type.kind == TYPE_DOUBLE && element->annotation == ANNOTATION_DECIMAL)
        stored->unrounded = (DataType){TYPE_DECIMAL, element->precision, element->scale, NULL};
}

/* The tree as the footer has it, in which every group is a struct. */
static ParquetField *read_node(Parser *parser, int level)
{
    if (level > STORED_MAX_LEVELS) {
        error_set(parser->error, ERR_LIMIT, "has types that nest too deep");
        return NULL;
    }
    Element element = element_read(parser->in);
    bool is_leaf = element.children <= 0;
    if (!parser->left-- || parser->in->failed || element.repetition > REPETITION_REPEATED ||
        (is_leaf && (!level || element.physical < PHYSICAL_BOOLEAN ||
                     element.physical > PHYSICAL_FIXED_BYTES ||
                     (element.physical == PHYSICAL_FIXED_BYTES && element.length <= 0)))) {
        error_set(parser->error, ERR_DATA, "has a damaged Parquet schema");
        return NULL;
    }
    g_autoptr(ParquetField) node = field_new(element, TYPE_STRUCT);
    parser->schema->is_unusual |=
        element.is_misstated || strlen(node->stored.name) != element.name.length;
    if (is_leaf) {
        give_type(node);
        node->is_nested = level > 1;
        g_ptr_array_add(parser->schema->leaves, node);
    }
    for (int i = 0; i < element.children; i++) {
        ParquetField *child = read_node(parser, level + 1);
        if (!child)
            return NULL;
        g_ptr_array_add(node->stored.children, child);
    }
    return g_steal_pointer(&node);
}

static bool is_repeated(const ParquetField *node)
{
    return node->element.repetition == REPETITION_REPEATED;
}

/* The repeated group or leaf that is all there is in `node`, or NULL. */
static ParquetField *only_repeated(const ParquetField *node)
{
    return node->stored.children->len == 1 && is_repeated(parquet_child(node, 0))
               ? node->stored.children->pdata[0]
               : NULL;
}

/* Avro's and Thrift's writers repeat the element itself, with no level around it. */
static bool is_level_of_list(const ParquetField *list, const ParquetField *repeated)
{
    g_autofree char *tuple = g_strconcat(list->stored.name, "_tuple", NULL);
    return repeated->stored.children->len == 1 && !only_repeated(repeated) &&
           !g_str_equal(repeated->stored.name, "array") &&
           !g_str_equal(repeated->stored.name, tuple);
}

static void remove_level(ParquetField *node)
{
    g_autoptr(ParquetField) level = g_ptr_array_steal_index(node->stored.children, 0);
    GPtrArray *emptied = node->stored.children;
    node->stored.children = level->stored.children;
    level->stored.children = emptied;
}

/* A field that is repeated outside a list or a map is a list itself, which is never NULL. */
static ParquetField *wrap_in_list(ParquetField *repeated)
{
    ParquetField *list = field_new((Element){.name = {(const uint8_t *)"", 0}}, TYPE_ARRAY);
    g_free(list->stored.name);
    list->stored.name = g_strdup(repeated->stored.name);
    list->stored.id = list->element.id = repeated->element.id;
    list->element.annotation = ANNOTATION_LIST;
    repeated->element.repetition = REPETITION_REQUIRED;
    g_ptr_array_add(list->stored.children, repeated);
    return list;
}

/* Whether the group is in the usual form. These are the format's rules for older files. */
static bool find_shape(ParquetField *node)
{
    Annotation annotation = node->element.annotation;
    ParquetField *repeated = only_repeated(node);
    bool is_map = annotation == ANNOTATION_MAP || annotation == ANNOTATION_MAP_KEY_VALUE;
    if (!repeated || (!is_map && annotation != ANNOTATION_LIST))
        return annotation == ANNOTATION_NONE;
    node->stored.type.kind = is_map && repeated->stored.children->len == 2 ? TYPE_MAP : TYPE_ARRAY;
    if (node->stored.type.kind == TYPE_MAP || is_level_of_list(node, repeated)) {
        remove_level(node);
        return annotation ==
               (node->stored.type.kind == TYPE_MAP ? ANNOTATION_MAP : ANNOTATION_LIST);
    }
    repeated->element.repetition = REPETITION_REQUIRED;
    return false;
}

static void interpret_children(ParquetSchema *schema, ParquetField *parent)
{
    for (guint i = 0; i < parent->stored.children->len; i++) {
        ParquetField *child = parent->stored.children->pdata[i];
        schema->is_unusual |= is_repeated(child);
        if (is_repeated(child) && child->element.annotation == ANNOTATION_MAP_KEY_VALUE &&
            child->stored.children->len == 2) {
            child->stored.type.kind = TYPE_MAP;
            child->element.repetition = REPETITION_REQUIRED;
        } else if (is_repeated(child)) {
            parent->stored.children->pdata[i] = child = wrap_in_list(child);
        } else if (child->stored.children->len) {
            schema->is_unusual |= !find_shape(child);
        }
        if (child->stored.children->len)
            interpret_children(schema, child);
    }
}

bool schema_read(Compact *in, ParquetSchema *schema, GError **error)
{
    *schema = (ParquetSchema){.leaves = g_ptr_array_new()};
    Parser parser = {in, compact_structs(in), schema, error};
    if (!(schema->root = read_node(&parser, 0)))
        return false;
    if (parser.left)
        return error_set(error, ERR_DATA, "has a damaged Parquet schema");
    schema->is_unusual |=
        is_repeated(schema->root) || schema->root->element.annotation != ANNOTATION_NONE;
    schema->root->element.repetition = REPETITION_REQUIRED;
    interpret_children(schema, schema->root);
    schema->is_unusual |= !stored_settle_names(&schema->root->stored);
    return true;
}

void schema_clear(ParquetSchema *schema)
{
    g_clear_pointer(&schema->root, field_free);
    g_clear_pointer(&schema->leaves, g_ptr_array_unref);
}
