#include "exec/worker/scan/parquet/schema.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"

/* A table need not declare a file's deepest columns. */
#define MAX_LEVELS 250
#define UUID_BYTES 16

typedef struct {
    Compact *in;
    size_t left;
    StoredSchema *schema;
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

static void field_free(void *data)
{
    StoredField *field = data;
    if (!field)
        return;
    g_free(field->name);
    g_free(field->folded);
    g_free(field->alias);
    g_ptr_array_unref(field->children);
    g_free(field);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StoredField, field_free)

static StoredField *field_new(Element element, TypeKind kind)
{
    StoredField *field = g_new0(StoredField, 1);
    field->name = g_utf8_make_valid((const char *)element.name.at, (gssize)element.name.length);
    field->type.kind = kind;
    field->element = element;
    field->element.name = (CompactBytes){0};
    field->children = g_ptr_array_new_with_free_func(field_free);
    return field;
}

/* The tree as the footer has it, in which every group is a struct. */
static StoredField *read_node(Parser *parser, int level)
{
    if (level > MAX_LEVELS) {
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
    g_autoptr(StoredField) node = field_new(element, TYPE_STRUCT);
    parser->schema->is_unusual |= element.is_misstated || strlen(node->name) != element.name.length;
    if (is_leaf) {
        node->type = type_of_leaf(&element);
        node->is_nested = level > 1;
        g_ptr_array_add(parser->schema->leaves, node);
    }
    for (int i = 0; i < element.children; i++) {
        StoredField *child = read_node(parser, level + 1);
        if (!child)
            return NULL;
        g_ptr_array_add(node->children, child);
    }
    return g_steal_pointer(&node);
}

static bool is_repeated(const StoredField *node)
{
    return node->element.repetition == REPETITION_REPEATED;
}

/* The repeated group or leaf that is all there is in `node`, or NULL. */
static StoredField *only_repeated(const StoredField *node)
{
    return node->children->len == 1 && is_repeated(stored_child(node, 0)) ? node->children->pdata[0]
                                                                          : NULL;
}

/* Avro's and Thrift's writers repeat the element itself, with no level around it. */
static bool is_level_of_list(const StoredField *list, const StoredField *repeated)
{
    g_autofree char *tuple = g_strconcat(list->name, "_tuple", NULL);
    return repeated->children->len == 1 && !only_repeated(repeated) &&
           !g_str_equal(repeated->name, "array") && !g_str_equal(repeated->name, tuple);
}

static void remove_level(StoredField *node)
{
    g_autoptr(StoredField) level = g_ptr_array_steal_index(node->children, 0);
    GPtrArray *emptied = node->children;
    node->children = level->children;
    level->children = emptied;
}

/* The engine ignores case, and has columns of its own. Made-up aliases start with a space. */
static void give_aliases(StoredSchema *schema, StoredField *parent)
{
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (parent == schema->root) {
        g_hash_table_add(taken, g_strdup("file_index"));
        g_hash_table_add(taken, g_strdup("file_row_number"));
        g_hash_table_add(taken, g_strdup("filename"));
    }
    for (guint i = 0; i < parent->children->len; i++) {
        StoredField *child = parent->children->pdata[i];
        child->folded = text_fold(child->name);
        bool is_usable = *child->name && *child->name != ' ' &&
                         g_hash_table_add(taken, g_ascii_strdown(child->name, -1));
        child->alias = is_usable ? g_strdup(child->name) : g_strdup_printf(" %u", i);
        schema->is_unusual |= !is_usable && parent->type.kind == TYPE_STRUCT;
    }
}

/* A field that is repeated outside a list or a map is a list itself, which is never NULL. */
static StoredField *wrap_in_list(StoredField *repeated)
{
    StoredField *list = field_new((Element){.name = {(const uint8_t *)"", 0}}, TYPE_ARRAY);
    g_free(list->name);
    list->name = g_strdup(repeated->name);
    list->element.id = repeated->element.id;
    list->element.annotation = ANNOTATION_LIST;
    repeated->element.repetition = REPETITION_REQUIRED;
    g_ptr_array_add(list->children, repeated);
    return list;
}

/* Whether the group is in the usual form. These are the format's rules for older files. */
static bool find_shape(StoredField *node)
{
    Annotation annotation = node->element.annotation;
    StoredField *repeated = only_repeated(node);
    bool is_map = annotation == ANNOTATION_MAP || annotation == ANNOTATION_MAP_KEY_VALUE;
    if (!repeated || (!is_map && annotation != ANNOTATION_LIST))
        return annotation == ANNOTATION_NONE;
    node->type.kind = is_map && repeated->children->len == 2 ? TYPE_MAP : TYPE_ARRAY;
    if (node->type.kind == TYPE_MAP || is_level_of_list(node, repeated)) {
        remove_level(node);
        return annotation == (node->type.kind == TYPE_MAP ? ANNOTATION_MAP : ANNOTATION_LIST);
    }
    repeated->element.repetition = REPETITION_REQUIRED;
    return false;
}

static void interpret_children(StoredSchema *schema, StoredField *parent)
{
    for (guint i = 0; i < parent->children->len; i++) {
        StoredField *child = parent->children->pdata[i];
        schema->is_unusual |= is_repeated(child);
        if (is_repeated(child) && child->element.annotation == ANNOTATION_MAP_KEY_VALUE &&
            child->children->len == 2) {
            child->type.kind = TYPE_MAP;
            child->element.repetition = REPETITION_REQUIRED;
        } else if (is_repeated(child)) {
            parent->children->pdata[i] = child = wrap_in_list(child);
        } else if (child->children->len) {
            schema->is_unusual |= !find_shape(child);
        }
        if (child->children->len)
            interpret_children(schema, child);
    }
    give_aliases(schema, parent);
}

bool schema_read(Compact *in, StoredSchema *schema, GError **error)
{
    *schema = (StoredSchema){.leaves = g_ptr_array_new()};
    Parser parser = {in, compact_structs(in), schema, error};
    if (!(schema->root = read_node(&parser, 0)))
        return false;
    if (parser.left)
        return error_set(error, ERR_DATA, "has a damaged Parquet schema");
    schema->is_unusual |=
        is_repeated(schema->root) || schema->root->element.annotation != ANNOTATION_NONE;
    schema->root->element.repetition = REPETITION_REQUIRED;
    interpret_children(schema, schema->root);
    return true;
}

void schema_clear(StoredSchema *schema)
{
    g_clear_pointer(&schema->root, field_free);
    g_clear_pointer(&schema->leaves, g_ptr_array_unref);
}
