#include "table/iceberg/names.h"

#include <string.h>

#include "table/iceberg/mapping.h"

static const char *const column_prefixes[] = {
    "write.metadata.metrics.column.",         "write.parquet.bloom-filter-enabled.column.",
    "write.parquet.bloom-filter-fpp.column.", "write.parquet.bloom-filter-ndv.column.",
    "write.parquet.stats-enabled.column.",
};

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
    iceberg_mapping_follow(metadata, next);
    for (size_t i = 0; i < G_N_ELEMENTS(column_prefixes); i++)
        move_properties(metadata, next, column_prefixes[i]);
}
