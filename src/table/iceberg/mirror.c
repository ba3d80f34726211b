#include "table/iceberg/mirror.h"

#include <string.h>

#include "base/error.h"
#include "table/properties.h"

/* What Hive and Impala write to mark such a table, and the one value that each may have, if any. */
static const char *const marks[][2] = {
    {"table_type", "iceberg"},
    {"storage_handler", "org.apache.iceberg.mr.hive.HiveIcebergStorageHandler"},
    {"transactional", NULL},
    {"transactional_properties", NULL},
};

/* These give rights over the files, so only a statement can set them, and never the metadata. */
static const char *const catalog_only[] = {PURGE_PROPERTY, HANDED_OVER_PROPERTY, NULL};

/* Scripts set EXTERNAL before a DROP that is to keep the files. */
static bool set_external(Table *table, const char *value, GError **error)
{
    bool external = value && g_ascii_strcasecmp(value, "true") == 0;
    bool managed = !value || g_ascii_strcasecmp(value, "false") == 0;
    if (table->managed ? managed : external)
        return true;
    if (!external || table->session || table->view_text)
        return error_set(error, ERR_UNSUPPORTED,
                         "Changing EXTERNAL to '%s' is not supported on this table",
                         value ? value : "false");
    table->managed = false;
    return true;
}

static bool sort_property(const char *name, json_t *value, json_t *kept, Table *table,
                          GError **error)
{
    g_autofree char *folded = g_ascii_strdown(name, -1);
    const char *text = json_string_value(value);
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (g_str_equal(folded, marks[i][0]))
            return !text || !marks[i][1] || g_ascii_strcasecmp(text, marks[i][1]) == 0 ||
                   error_set(error, ERR_UNSUPPORTED,
                             "'%s'='%s' is not supported on an Iceberg table", name, text);
    if (g_str_equal(folded, "external"))
        return set_external(table, text, error);
    if (g_str_equal(folded, "metadata_location"))
        return error_set(
            error, ERR_UNSUPPORTED,
            "Changing metadata_location is not supported: drop the table and register it again");
    if (g_str_equal(folded, HANDED_OVER_PROPERTY) && text &&
        g_ascii_strcasecmp(text, "true") != 0 && g_ascii_strcasecmp(text, "false") != 0)
        return error_set(error, ERR_INVALID, "'%s' is 'true' or 'false'", name);
    if (!g_strv_contains(catalog_only, folded))
        json_object_set(kept, g_str_equal(folded, "comment") ? folded : name, value);
    else if (text)
        json_object_set(table->properties, folded, value);
    else
        json_object_del(table->properties, folded);
    return true;
}

json_t *mirror_sort_properties(const json_t *given, Table *table, GError **error)
{
    g_autoptr(json_t) kept = json_object();
    g_autoptr(GPtrArray) names = properties_sorted_names(given);
    for (guint i = 0; i < names->len; i++)
        if (!sort_property(names->pdata[i], json_object_get(given, names->pdata[i]), kept, table,
                           error))
            return NULL;
    return g_steal_pointer(&kept);
}

/* The catalog holds C strings. */
static json_t *escape_nul(const json_t *value)
{
    const char *text = json_string_value(value);
    g_autoptr(GString) shown = g_string_new(text);
    for (size_t at = shown->len; at < json_string_length(value); at += strlen(text + at + 1) + 1)
        g_string_append_printf(shown, "\\u0000%s", text + at + 1);
    return json_string(shown->str);
}

static json_t *copy_properties(const Table *table, const IcebergMetadata *metadata)
{
    json_t *properties = json_object();
    g_autoptr(GPtrArray) names = properties_sorted_names(metadata->properties);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        const json_t *value = json_object_get(metadata->properties, name);
        g_autofree char *folded = g_ascii_strdown(name, -1);
        if (json_is_string(value) && !g_str_equal(name, "comment") &&
            !g_strv_contains(catalog_only, folded))
            json_object_set_new(properties, name, escape_nul(value));
    }
    json_object_set_new(properties, "format-version", json_sprintf("%d", metadata->format_version));
    for (const char *const *name = catalog_only; *name; name++)
        if (json_object_get(table->properties, *name))
            json_object_set(properties, *name, json_object_get(table->properties, *name));
    return properties;
}

bool mirror_metadata(Table *table, const IcebergMetadata *metadata, GError **error)
{
    g_autoptr(GPtrArray) columns = iceberg_schema_to_columns(metadata->schema, error);
    if (!columns || !table_check_columns(columns, error))
        return false;
    json_t *properties = copy_properties(table, metadata);
    json_decref(table->properties);
    table->properties = properties;
    g_ptr_array_unref(table->columns);
    table->columns = g_steal_pointer(&columns);
    g_free(table->comment);
    table->comment = g_strdup(json_text_of(metadata->properties, "comment"));
    return true;
}

bool mirror_has_columns(const Table *table, const GPtrArray *columns)
{
    g_autoptr(GPtrArray) given = iceberg_stored_columns(columns, NULL);
    g_autoptr(GPtrArray) own = iceberg_stored_columns(table->columns, NULL);
    bool same = given && own && given->len == own->len;
    for (guint i = 0; same && i < given->len; i++) {
        const Column *a = given->pdata[i];
        const Column *b = own->pdata[i];
        same = g_str_equal(a->name, b->name) && datatype_equal(a->type, b->type);
    }
    return same;
}

bool mirror_takes_columns(const Table *table, const GPtrArray *columns)
{
    g_autoptr(GPtrArray) stored = iceberg_stored_columns(columns, NULL);
    bool takes = stored && stored->len == table->columns->len;
    for (guint i = 0; takes && i < stored->len; i++) {
        const Column *column = stored->pdata[i];
        int place = table_find_column(table, column->name);
        const Column *own = place < 0 ? NULL : table->columns->pdata[place];
        takes = own && (datatype_equal(own->type, column->type) ||
                        datatype_equal(own->type, ((Column *)columns->pdata[i])->type));
    }
    return takes;
}
