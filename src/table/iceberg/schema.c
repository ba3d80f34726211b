#include "table/iceberg/schema.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"

/* The ids above are reserved for the columns of metadata. */
#define MAX_FIELD_ID (INT32_MAX - 200)

static const IcebergKind stored_kinds[TYPE_VOID] = {
    [TYPE_BOOLEAN] = ICEBERG_BOOLEAN, [TYPE_TINYINT] = ICEBERG_INT,
    [TYPE_SMALLINT] = ICEBERG_INT,    [TYPE_INT] = ICEBERG_INT,
    [TYPE_BIGINT] = ICEBERG_LONG,     [TYPE_FLOAT] = ICEBERG_FLOAT,
    [TYPE_DOUBLE] = ICEBERG_DOUBLE,   [TYPE_DECIMAL] = ICEBERG_DECIMAL,
    [TYPE_STRING] = ICEBERG_STRING,   [TYPE_VARCHAR] = ICEBERG_STRING,
    [TYPE_CHAR] = ICEBERG_STRING,     [TYPE_BINARY] = ICEBERG_BINARY,
    [TYPE_DATE] = ICEBERG_DATE,       [TYPE_TIMESTAMP] = ICEBERG_TIMESTAMP,
    [TYPE_ARRAY] = ICEBERG_LIST,      [TYPE_MAP] = ICEBERG_MAP,
    [TYPE_STRUCT] = ICEBERG_STRUCT,
};

static const TypeKind shown_kinds[] = {
    [ICEBERG_BOOLEAN] = TYPE_BOOLEAN,
    [ICEBERG_INT] = TYPE_INT,
    [ICEBERG_LONG] = TYPE_BIGINT,
    [ICEBERG_FLOAT] = TYPE_FLOAT,
    [ICEBERG_DOUBLE] = TYPE_DOUBLE,
    [ICEBERG_DECIMAL] = TYPE_DECIMAL,
    [ICEBERG_DATE] = TYPE_DATE,
    [ICEBERG_TIME] = TYPE_STRING,
    [ICEBERG_TIMESTAMP] = TYPE_TIMESTAMP,
    [ICEBERG_TIMESTAMPTZ] = TYPE_TIMESTAMP,
    [ICEBERG_STRING] = TYPE_STRING,
    [ICEBERG_UUID] = TYPE_STRING,
    [ICEBERG_FIXED] = TYPE_BINARY,
    [ICEBERG_BINARY] = TYPE_BINARY,
    [ICEBERG_STRUCT] = TYPE_STRUCT,
    [ICEBERG_LIST] = TYPE_ARRAY,
    [ICEBERG_MAP] = TYPE_MAP,
};

/* The members of a list's or a map's JSON that describe one of its children. */
typedef struct {
    const char *name;
    const char *id;
    const char *required; /* NULL for a key, which always is */
} Part;

static const Part *part_of(IcebergKind kind, guint index)
{
    static const Part parts[] = {{"element", "element-id", "element-required"},
                                 {"key", "key-id", NULL},
                                 {"value", "value-id", "value-required"}};
    return &parts[kind == ICEBERG_LIST ? 0 : index == 0 ? 1 : 2];
}

GPtrArray *iceberg_fields_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)iceberg_field_free);
}

static IcebergField *field_new(const char *name, const char *doc)
{
    IcebergField *field = g_new(IcebergField, 1);
    *field = (IcebergField){
        .name = g_strdup(name), .doc = g_strdup(doc), .children = iceberg_fields_new()};
    return field;
}

void iceberg_field_free(IcebergField *field)
{
    if (!field)
        return;
    g_free(field->name);
    g_free(field->doc);
    g_ptr_array_unref(field->children);
    g_free(field);
}

static bool add_columns(GPtrArray *fields, const GPtrArray *columns, int *last_id, GError **error);

static bool set_type(IcebergField *field, DataType type, int *last_id, GError **error)
{
    if (type.kind >= TYPE_VOID || (datatype_is_nested(type) && !type.spelling)) {
        g_autofree char *spelling = datatype_format(type);
        error_set(error, ERR_UNSUPPORTED, "A table cannot hold values of the type %s", spelling);
        return error_hint(error, "CAST them to another type.");
    }
    field->type.kind = stored_kinds[type.kind];
    if (type.kind == TYPE_DECIMAL)
        field->type = (IcebergType){ICEBERG_DECIMAL, type.precision, type.scale};
    g_autoptr(GPtrArray) members = datatype_members(type);
    if (!add_columns(field->children, members, last_id, error))
        return false;
    for (guint i = 0; type.kind != TYPE_STRUCT && i < field->children->len; i++) {
        IcebergField *child = field->children->pdata[i];
        const Part *part = part_of(field->type.kind, i);
        g_free(child->name);
        child->name = g_strdup(part->name);
        child->required = !part->required;
    }
    return true;
}

/* Siblings are numbered before their children, as other engines do. */
static bool add_columns(GPtrArray *fields, const GPtrArray *columns, int *last_id, GError **error)
{
    if ((int64_t)*last_id + columns->len > MAX_FIELD_ID)
        return error_set(error, ERR_LIMIT, "The table has used up its field ids");
    int id = *last_id;
    *last_id += (int)columns->len;
    for (guint i = 0; i < columns->len; i++) {
        const Column *column = columns->pdata[i];
        IcebergField *field = field_new(column->name, column->comment);
        field->id = ++id;
        g_ptr_array_add(fields, field);
        if (set_type(field, column->type, last_id, error))
            continue;
        if (*column->name)
            g_prefix_error(error, "Column %s: ", column->name);
        return false;
    }
    return true;
}

IcebergField *iceberg_field_from_column(const Column *column, int *last_id, GError **error)
{
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    g_autoptr(GPtrArray) fields = iceberg_fields_new();
    g_ptr_array_add(columns, (Column *)column);
    return add_columns(fields, columns, last_id, error) ? g_ptr_array_steal_index(fields, 0) : NULL;
}

static IcebergSchema *schema_new(void)
{
    IcebergSchema *schema = g_new0(IcebergSchema, 1);
    schema->fields = iceberg_fields_new();
    return schema;
}

void iceberg_schema_free(IcebergSchema *schema)
{
    if (!schema)
        return;
    g_ptr_array_unref(schema->fields);
    json_decref(schema->identifier_ids);
    g_free(schema);
}

IcebergSchema *iceberg_schema_from_columns(const GPtrArray *columns, int *last_id, GError **error)
{
    g_autoptr(IcebergSchema) schema = schema_new();
    *last_id = 0;
    return add_columns(schema->fields, columns, last_id, error) ? g_steal_pointer(&schema) : NULL;
}

char *iceberg_field_hive_type(const IcebergField *field)
{
    if (field->is_declared)
        return datatype_format(field->declared);
    IcebergType type = field->type;
    g_autofree char *head = datatype_format((DataType){
        .kind = shown_kinds[type.kind], .precision = type.precision, .scale = type.scale});
    if (!iceberg_type_is_nested(type))
        return g_steal_pointer(&head);
    GString *text = g_string_append_c(g_string_new(head), '<');
    for (guint i = 0; i < field->children->len; i++) {
        const IcebergField *child = field->children->pdata[i];
        g_autofree char *name = g_ascii_strdown(child->name, -1);
        g_autofree char *child_type = iceberg_field_hive_type(child);
        g_string_append(text, i ? "," : "");
        if (type.kind == ICEBERG_STRUCT)
            g_string_append_printf(text, "%s:", name);
        g_string_append(text, child_type);
    }
    return g_string_free(g_string_append_c(text, '>'), FALSE);
}

/* A comma or a bracket in a name would change the meaning of the type's spelling. */
static bool check_inner_names(const IcebergField *field, GError **error)
{
    for (guint i = 0; i < field->children->len; i++) {
        const IcebergField *child = field->children->pdata[i];
        if (!datatype_check_field_name(child->name, error) || !check_inner_names(child, error))
            return false;
    }
    return true;
}

GPtrArray *iceberg_schema_to_columns(const IcebergSchema *schema, GError **error)
{
    g_autoptr(GPtrArray) columns = columns_new();
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < schema->fields->len; i++) {
        const IcebergField *field = schema->fields->pdata[i];
        g_autofree char *name = text_fold(field->name);
        g_autofree char *spelling = iceberg_field_hive_type(field);
        DataType type;
        if (!g_hash_table_add(names, g_strdup(name))) {
            error_set(error, ERR_INVALID, "Duplicate column name: %s", name);
            return NULL;
        }
        if (!check_inner_names(field, error) || !datatype_parse(spelling, &type, error)) {
            g_prefix_error(error, "Column %s: ", name);
            return NULL;
        }
        columns_add(columns, name, type, field->doc);
    }
    return g_steal_pointer(&columns);
}

GPtrArray *iceberg_stored_columns(const GPtrArray *columns, GError **error)
{
    int last_id = 0;
    g_autoptr(IcebergSchema) schema = iceberg_schema_from_columns(columns, &last_id, error);
    return schema ? iceberg_schema_to_columns(schema, error) : NULL;
}

static bool read_id(IcebergField *field, const json_t *id, GHashTable *ids, GError **error)
{
    json_int_t number = json_integer_value(id);
    field->id = (int)number;
    if (json_is_integer(id) && number >= 0 && number <= MAX_FIELD_ID &&
        g_hash_table_add(ids, GINT_TO_POINTER(field->id)))
        return true;
    return error_set(error, ERR_DATA, "The field %s has no id of its own", field->name);
}

static bool read_type(IcebergField *field, const json_t *type, GHashTable *ids, GError **error);

static bool has_value(const json_t *object, const char *key)
{
    const json_t *member = json_object_get(object, key);
    return member && !json_is_null(member);
}

static bool read_fields(GPtrArray *fields, const json_t *type, GHashTable *ids, GError **error)
{
    const json_t *list = json_object_get(type, "fields");
    if (!json_is_array(list))
        return error_set(error, ERR_DATA, "A schema or a struct has no list of fields");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *object = json_array_get(list, i);
        if (!json_text_of(object, "name"))
            return error_set(error, ERR_DATA, "A field has no name");
        if (strlen(json_text_of(object, "name")) !=
            json_string_length(json_object_get(object, "name")))
            return error_set(error, ERR_UNSUPPORTED, "A name with \\u0000 in it is not supported");
        IcebergField *field = field_new(json_text_of(object, "name"), json_text_of(object, "doc"));
        field->required = json_flag_of(object, "required");
        g_ptr_array_add(fields, field);
        if (has_value(object, "initial-default") || has_value(object, "write-default"))
            return error_set(error, ERR_UNSUPPORTED,
                             "Default values are not supported, and the field %s has one",
                             field->name);
        if (!read_id(field, json_object_get(object, "id"), ids, error) ||
            !read_type(field, json_object_get(object, "type"), ids, error))
            return false;
    }
    return true;
}

static bool read_part(IcebergField *parent, const json_t *type, GHashTable *ids, GError **error)
{
    const Part *part = part_of(parent->type.kind, parent->children->len);
    IcebergField *field = field_new(part->name, NULL);
    field->required = !part->required || json_flag_of(type, part->required);
    g_ptr_array_add(parent->children, field);
    return read_id(field, json_object_get(type, part->id), ids, error) &&
           read_type(field, json_object_get(type, part->name), ids, error);
}

static bool read_type(IcebergField *field, const json_t *type, GHashTable *ids, GError **error)
{
    if (json_is_string(type))
        return iceberg_type_parse(json_string_value(type), &field->type, error);
    if (json_text_is(type, "type", "struct")) {
        field->type.kind = ICEBERG_STRUCT;
        return read_fields(field->children, type, ids, error);
    }
    bool is_list = json_text_is(type, "type", "list");
    if (!is_list && !json_text_is(type, "type", "map"))
        return error_set(error, ERR_DATA, "The field %s has no valid type", field->name);
    field->type.kind = is_list ? ICEBERG_LIST : ICEBERG_MAP;
    return read_part(field, type, ids, error) && (is_list || read_part(field, type, ids, error));
}

IcebergSchema *iceberg_schema_from_json(const json_t *object, GError **error)
{
    g_autoptr(IcebergSchema) schema = schema_new();
    g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
    schema->id = (int)json_integer_of(object, "schema-id");
    const json_t *identifiers = json_object_get(object, "identifier-field-ids");
    if (json_array_size(identifiers))
        schema->identifier_ids = json_deep_copy(identifiers);
    return read_fields(schema->fields, object, ids, error) ? g_steal_pointer(&schema) : NULL;
}

static json_t *type_to_json(const IcebergField *field);

static json_t *struct_to_json(const GPtrArray *fields)
{
    json_t *list = json_array();
    for (guint i = 0; i < fields->len; i++) {
        const IcebergField *field = fields->pdata[i];
        /* Jansson takes only valid text, and a field must not go missing over its comment. */
        g_autofree char *name = g_utf8_make_valid(field->name, -1);
        g_autofree char *doc = field->doc ? g_utf8_make_valid(field->doc, -1) : NULL;
        json_array_append_new(list, json_pack("{si ss sb so ss*}", "id", field->id, "name", name,
                                              "required", field->required, "type",
                                              type_to_json(field), "doc", doc));
    }
    return json_pack("{ss so}", "type", "struct", "fields", list);
}

static json_t *type_to_json(const IcebergField *field)
{
    if (field->type.kind == ICEBERG_STRUCT)
        return struct_to_json(field->children);
    g_autofree char *name = iceberg_type_format(field->type);
    if (!iceberg_type_is_nested(field->type))
        return json_string(name);
    json_t *object = json_pack("{ss}", "type", name);
    for (guint i = 0; i < field->children->len; i++) {
        const IcebergField *child = field->children->pdata[i];
        const Part *part = part_of(field->type.kind, i);
        json_object_set_new(object, part->id, json_integer(child->id));
        json_object_set_new(object, part->name, type_to_json(child));
        if (part->required)
            json_object_set_new(object, part->required, json_boolean(child->required));
    }
    return object;
}

json_t *iceberg_schema_to_json(const IcebergSchema *schema)
{
    json_t *object = struct_to_json(schema->fields);
    json_object_set_new(object, "schema-id", json_integer(schema->id));
    if (schema->identifier_ids)
        json_object_set(object, "identifier-field-ids", schema->identifier_ids);
    return object;
}

/* Puts the field's name before `path`, if there is one, and then those of its parents. */
static const IcebergField *search(const GPtrArray *fields, int id, GString *path)
{
    for (guint i = 0; i < fields->len; i++) {
        const IcebergField *field = fields->pdata[i];
        const IcebergField *found = field->id == id ? field : search(field->children, id, path);
        if (found && path)
            g_string_prepend(g_string_prepend(path, found == field ? "" : "."), field->name);
        if (found)
            return found;
    }
    return NULL;
}

const IcebergField *iceberg_schema_field(const IcebergSchema *schema, int id)
{
    return search(schema->fields, id, NULL);
}

char *iceberg_schema_path(const IcebergSchema *schema, int id)
{
    GString *path = g_string_new(NULL);
    bool found = search(schema->fields, id, path);
    return g_string_free(path, !found);
}

int iceberg_fields_find(const GPtrArray *fields, const char *name)
{
    g_autofree char *wanted = text_fold(name);
    for (guint i = 0; i < fields->len; i++) {
        g_autofree char *folded = text_fold(((const IcebergField *)fields->pdata[i])->name);
        if (strcmp(folded, wanted) == 0)
            return (int)i;
    }
    return -1;
}

int iceberg_schema_find(const IcebergSchema *schema, const char *name)
{
    return iceberg_fields_find(schema->fields, name);
}
