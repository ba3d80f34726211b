#include "table/iceberg/names.h"

#include <string.h>

static const char *const column_prefixes[] = {
    "write.metadata.metrics.column.",         "write.parquet.bloom-filter-enabled.column.",
    "write.parquet.bloom-filter-fpp.column.", "write.parquet.bloom-filter-ndv.column.",
    "write.parquet.stats-enabled.column.",
};

static json_t *find_entry(const json_t *entries, int id)
{
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        const json_t *mapped = json_object_get(entry, "field-id");
        if (json_is_integer(mapped) && json_integer_value(mapped) == id)
            return entry;
    }
    return NULL;
}

static json_t *list_in(json_t *entry, const char *key)
{
    if (!json_is_array(json_object_get(entry, key)))
        json_object_set_new(entry, key, json_array());
    return json_object_get(entry, key);
}

/* The field keeps its earlier names, for older files. The new one leaves any field that had it. */
static void assign_name(json_t *entries, const IcebergField *field)
{
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *names = json_object_get(json_array_get(entries, i), "names");
        for (size_t j = json_array_size(names); j-- > 0;)
            if (g_strcmp0(json_string_value(json_array_get(names, j)), field->name) == 0)
                json_array_remove(names, j);
    }
    if (!find_entry(entries, field->id))
        json_array_append_new(entries, json_pack("{si}", "field-id", field->id));
    json_array_append_new(list_in(find_entry(entries, field->id), "names"),
                          json_string(field->name));
}

static void map_fields(json_t *entries, const GPtrArray *fields, const IcebergSchema *before)
{
    for (guint i = 0; i < fields->len; i++) {
        const IcebergField *field = fields->pdata[i];
        const IcebergField *was = iceberg_schema_field(before, field->id);
        if (!was || !g_str_equal(was->name, field->name))
            assign_name(entries, field);
        json_t *entry = find_entry(entries, field->id);
        if (entry && field->children->len)
            map_fields(list_in(entry, "fields"), field->children, before);
    }
}

static void update_mapping(IcebergMetadata *metadata, const IcebergSchema *next)
{
    const char *text = json_text_of(metadata->properties, ICEBERG_NAME_MAPPING);
    g_autoptr(json_t) mapping = text ? json_loads(text, 0, NULL) : NULL;
    if (!json_is_array(mapping))
        return;
    map_fields(mapping, next->fields, metadata->schema);
    g_autofree char *updated = json_dumps(mapping, JSON_COMPACT);
    json_object_set_new(metadata->properties, ICEBERG_NAME_MAPPING, json_string(updated));
}

/* The field at a path such as "address.city". Statements store these properties in lower case. */
static const IcebergField *find_by_path(const GPtrArray *fields, const char *path)
{
    for (guint i = 0; i < fields->len; i++) {
        const IcebergField *field = fields->pdata[i];
        size_t length = strlen(field->name);
        if (g_ascii_strncasecmp(path, field->name, length) != 0)
            continue;
        const IcebergField *found = !path[length] ? field
                                    : path[length] == '.'
                                        ? find_by_path(field->children, path + length + 1)
                                        : NULL;
        if (found)
            return found;
    }
    return NULL;
}

static void move_properties(IcebergMetadata *metadata, const IcebergSchema *next,
                            const char *prefix)
{
    g_autoptr(json_t) moved = json_object();
    const char *key = NULL;
    json_t *value = NULL;
    void *rest = NULL;
    json_object_foreach_safe(metadata->properties, rest, key, value)
    {
        const IcebergField *field =
            g_str_has_prefix(key, prefix)
                ? find_by_path(metadata->schema->fields, key + strlen(prefix))
                : NULL;
        if (!field)
            continue;
        g_autofree char *path = iceberg_schema_path(next, field->id);
        g_autofree char *new_key = g_strconcat(prefix, path, NULL);
        if (path && g_ascii_strcasecmp(key, new_key) == 0)
            continue;
        if (path)
            json_object_set(moved, new_key, value);
        json_object_del(metadata->properties, key);
    }
    json_object_update(metadata->properties, moved);
}

void iceberg_names_follow(IcebergMetadata *metadata, const IcebergSchema *next)
{
    update_mapping(metadata, next);
    for (size_t i = 0; i < G_N_ELEMENTS(column_prefixes); i++)
        move_properties(metadata, next, column_prefixes[i]);
}
