#include "exec/worker/write/fields.h"

#include "base/error.h"
#include "base/text.h"
#include "exec/worker/scan/shared/instants.h"

char *fields_primitive_type(IcebergType type)
{
    static const char *const names[] = {
        [ICEBERG_BOOLEAN] = "BOOLEAN",
        [ICEBERG_INT] = "INTEGER",
        [ICEBERG_LONG] = "BIGINT",
        [ICEBERG_FLOAT] = "FLOAT",
        [ICEBERG_DOUBLE] = "DOUBLE",
        [ICEBERG_DATE] = "DATE",
        [ICEBERG_TIME] = "TIME",
        [ICEBERG_TIMESTAMP] = "TIMESTAMP",
        [ICEBERG_TIMESTAMPTZ] = "TIMESTAMPTZ",
        [ICEBERG_STRING] = "VARCHAR",
        [ICEBERG_UUID] = "UUID",
        [ICEBERG_FIXED] = "BLOB",
        [ICEBERG_BINARY] = "BLOB",
    };
    return type.kind == ICEBERG_DECIMAL
               ? g_strdup_printf("DECIMAL(%d,%d)", type.precision, type.scale)
               : g_strdup(names[type.kind]);
}

static bool append_type(GString *sql, const IcebergField *field, GError **error)
{
    IcebergKind kind = field->type.kind;
    if (kind == ICEBERG_FIXED)
        return error_set(error, ERR_UNSUPPORTED,
                         "The field %s has Iceberg's type fixed, which can be read but not written",
                         field->name);
    if (!iceberg_type_is_nested(field->type)) {
        g_autofree char *name = fields_primitive_type(field->type);
        g_string_append(sql, name);
        return true;
    }
    g_string_append(sql, kind == ICEBERG_STRUCT ? "STRUCT(" : kind == ICEBERG_MAP ? "MAP(" : "");
    for (guint i = 0; i < field->children->len; i++) {
        const IcebergField *child = field->children->pdata[i];
        g_string_append(sql, i ? ", " : "");
        if (kind == ICEBERG_STRUCT)
            text_append_quoted(sql, child->name, '"');
        if (!append_type(g_string_append_c(sql, ' '), child, error))
            return false;
    }
    g_string_append(sql, kind == ICEBERG_LIST ? "[]" : ")");
    return true;
}

static void append_ids(GString *sql, const GPtrArray *fields)
{
    for (guint i = 0; i < fields->len; i++) {
        const IcebergField *field = fields->pdata[i];
        text_append_quoted(sql, field->name, '\'');
        g_string_append_printf(sql, ": {__duckdb_field_id: %d, ", field->id);
        append_ids(sql, field->children);
        g_string_append(sql, "}, ");
    }
}

char *fields_ids(const GPtrArray *fields)
{
    GString *sql = g_string_new("{");
    append_ids(sql, fields);
    return g_string_free(g_string_append_c(sql, '}'), FALSE);
}

static char *member_of(const char *value, const IcebergField *member)
{
    GString *sql = g_string_new(value);
    text_append_quoted(g_string_append_c(sql, '['), member->name, '\'');
    return g_string_free(g_string_append_c(sql, ']'), FALSE);
}

static char *null_test(const IcebergField *field, const char *value);

/* The same for one child of a nested value. A map's keys are never NULL to the engine. */
static char *child_null_test(const IcebergField *parent, guint index, const char *value)
{
    const IcebergField *child = parent->children->pdata[index];
    if (parent->type.kind == ICEBERG_STRUCT) {
        g_autofree char *member = member_of(value, child);
        g_autofree char *test = null_test(child, member);
        return test ? g_strdup_printf("(%s IS NOT NULL AND (%s))", value, test) : NULL;
    }
    bool is_map = parent->type.kind == ICEBERG_MAP;
    bool is_key = is_map && index == 0;
    g_autofree char *item = g_strdup_printf("item%d", child->id);
    g_autofree char *test =
        is_key && !iceberg_type_is_nested(child->type) ? NULL : null_test(child, item);
    const char *items = is_key ? "map_keys" : is_map ? "map_values" : "";
    return test ? g_strdup_printf("list_bool_or(list_transform(%s(%s), lambda %s: %s))", items,
                                  value, item, test)
                : NULL;
}

/* A test for a NULL where the field, or one inside it, is required. NULL if none is. */
static char *null_test(const IcebergField *field, const char *value)
{
    g_autoptr(GPtrArray) tests = g_ptr_array_new_with_free_func(g_free);
    if (field->required)
        g_ptr_array_add(tests, g_strconcat(value, " IS NULL", NULL));
    for (guint i = 0; i < field->children->len; i++) {
        char *test = child_null_test(field, i, value);
        if (test)
            g_ptr_array_add(tests, test);
    }
    return tests->len ? text_join(tests, " OR ") : NULL;
}

static void append_checked(GString *sql, const IcebergField *field, const char *value)
{
    g_autofree char *test = null_test(field, value);
    if (!test) {
        g_string_append(sql, value);
        return;
    }
    g_autofree char *message = g_strdup_printf(
        "A row has NULL in the column %s, where the table requires a value", field->name);
    g_string_append_printf(sql, "CASE WHEN %s THEN error(", test);
    text_append_quoted(sql, message, '\'');
    g_string_append_printf(sql, ") ELSE %s END", value);
}

char *fields_shape(const GPtrArray *fields, const char *query, GError **error)
{
    g_autoptr(GString) sql = g_string_new("SELECT ");
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < fields->len; i++) {
        const IcebergField *field = fields->pdata[i];
        g_autofree char *given = g_strdup_printf("given.c%u", i);
        g_autofree char *stored = instants_from_local(field, given);
        g_autoptr(GString) value = g_string_new(NULL);
        g_string_printf(value, "CAST(%s AS ", stored);
        if (!append_type(value, field, error))
            return NULL;
        append_checked(g_string_append(sql, i ? ", " : ""), field,
                       g_string_append_c(value, ')')->str);
        text_append_quoted(g_string_append(sql, " AS "), field->name, '"');
        g_string_append_printf(names, "%sc%u", i ? ", " : "", i);
    }
    return g_strdup_printf("%s FROM (%s) given(%s)", sql->str, query, names->str);
}

/* `value` is the expression for `field`. */
static char *reference_within(const IcebergField *field, const char *value, int id)
{
    if (field->id == id)
        return g_strdup(value);
    char *found = NULL;
    for (guint i = 0; !found && field->type.kind == ICEBERG_STRUCT && i < field->children->len;
         i++) {
        g_autofree char *member = member_of(value, field->children->pdata[i]);
        found = reference_within(field->children->pdata[i], member, id);
    }
    return found;
}

char *fields_reference(const GPtrArray *fields, int id)
{
    char *found = NULL;
    for (guint i = 0; !found && i < fields->len; i++) {
        const IcebergField *field = fields->pdata[i];
        g_autoptr(GString) column = g_string_new(NULL);
        text_append_quoted(column, field->name, '"');
        found = reference_within(field, column->str, id);
    }
    return found;
}
