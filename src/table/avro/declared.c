#include "table/avro/declared.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "storage/file.h"
#include "table/avro/fields.h"
#include "table/fence.h"

#define LITERAL_PROPERTY "avro.schema.literal"
#define MAX_FILE_BYTES (16 << 20)

/* Hive's way to unset one is 'none'. */
static const char *value_of(const Table *table, const char *property)
{
    const char *value = json_text_of(table->properties, property);
    value = value ? value : json_text_of(table->serde_properties, property);
    return value && *value && !g_str_equal(value, "none") ? value : NULL;
}

const char *avro_schema_property(const Table *table)
{
    if (table->format != FORMAT_AVRO)
        return NULL;
    return value_of(table, LITERAL_PROPERTY)    ? LITERAL_PROPERTY
           : value_of(table, AVRO_URL_PROPERTY) ? AVRO_URL_PROPERTY
                                                : NULL;
}

bool avro_names_schema(const json_t *properties)
{
    return json_object_get(properties, LITERAL_PROPERTY) ||
           json_object_get(properties, AVRO_URL_PROPERTY);
}

static char *read_text(const Table *table, const char *location, const Storage *data_dirs,
                       GError **error)
{
    g_autoptr(Storage) storage = fence_storage(table, location, data_dirs);
    g_autofree char *path = storage_resolve(storage, location, error);
    g_autoptr(FileReader) reader = path ? file_open(path, error) : NULL;
    if (!reader)
        return NULL;
    if (file_info(reader)->bytes > MAX_FILE_BYTES) {
        error_set(error, ERR_LIMIT, "%s has over %d MB", location, MAX_FILE_BYTES >> 20);
        return NULL;
    }
    size_t size = (size_t)file_info(reader)->bytes;
    g_autofree char *bytes = g_malloc0(size + 1);
    int64_t length = file_read(reader, bytes, size, 0, error);
    return length < 0 ? NULL : text_from_file_contents(location, bytes, (size_t)length, error);
}

static AvroSchema *load(const Table *table, const Storage *storage, GError **error)
{
    const char *property = avro_schema_property(table);
    const char *value = value_of(table, property);
    g_autofree char *text = g_str_equal(property, AVRO_URL_PROPERTY)
                                ? read_text(table, value, storage, error)
                                : g_strdup(value);
    json_error_t fault;
    g_autoptr(json_t) json =
        text ? json_loads(text, JSON_DECODE_ANY | JSON_ALLOW_NUL, &fault) : NULL;
    if (text && !json)
        error_set(error, ERR_INVALID, "it is not JSON at line %d, column %d", fault.line,
                  fault.column);
    AvroSchema *schema = json ? avro_schema_new(json, error) : NULL;
    if (!schema)
        g_prefix_error(error, "Cannot use the table's %s: ", property);
    return schema;
}

json_t *avro_declared_schema(const Table *table, const Storage *storage, GError **error)
{
    g_autoptr(AvroSchema) schema = load(table, storage, error);
    return schema ? json_incref(schema->json) : NULL;
}

GPtrArray *avro_declared_columns(const Table *table, const Storage *storage, GError **error)
{
    g_autoptr(AvroSchema) schema = load(table, storage, error);
    if (!schema)
        return NULL;
    g_autoptr(StoredField) root = &avro_fields(schema, NULL)->stored;
    stored_settle_names(root);
    GPtrArray *columns = stored_columns(root, error);
    for (guint i = 0; columns && i < columns->len; i++)
        ((Column *)columns->pdata[i])->comment =
            g_strdup(json_text_of(schema->record->members[i].field, "doc"));
    return columns;
}
