#include "metastore/definition.h"

#include <string.h>
#include <xxhash.h>

#include "base/text.h"
#include "metastore/fields.h"
#include "metastore/settings.h"
#include "metastore/thrift.h"
#include "storage/path.h"
#include "table/avro/declared.h"
#include "table/declaration.h"
#include "table/iceberg/mirror.h"
#include "table/properties.h"

/* Ours are counted from 1. */
#define FIRST_ID (INT64_C(1) << 62)

int64_t definition_id(const Table *table, const IcebergMetadata *metadata)
{
    const char *uuid = metadata ? json_text_of(metadata->document, "table-uuid") : NULL;
    g_autofree char *identity = g_strjoin(".", table->database, table->name, uuid, NULL);
    return FIRST_ID | (int64_t)(XXH3_64bits(identity, strlen(identity)) >> 2);
}

/* The first reason counts. */
G_GNUC_PRINTF(2, 3) static void refuse(Table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!table->refusal)
        table->refusal = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

static const char *text_or_empty(const json_t *value, int id)
{
    return thrift_text(value, id) ? thrift_text(value, id) : "";
}

static void add_columns(Table *table, const json_t *columns)
{
    for (size_t i = 0; i < json_array_size(columns); i++) {
        const json_t *column = json_array_get(columns, i);
        g_autofree char *name = text_fold(text_or_empty(column, HIVE_COLUMN_NAME));
        g_autoptr(GString) spelling = g_string_new(text_or_empty(column, HIVE_COLUMN_TYPE));
        g_string_replace(spelling, "timestamp with local time zone", "timestamp", 0);
        DataType type;
        if (!datatype_parse(spelling->str, &type, NULL)) {
            refuse(table, "its column %s has the type %s, which is not supported", name,
                   spelling->str);
            type = (DataType){.kind = TYPE_STRING};
        }
        columns_add(table->columns, name, type, thrift_text(column, HIVE_COLUMN_COMMENT));
    }
}

static void copy_texts(json_t *into, const json_t *texts)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)texts, name, value) {
        if (json_is_string(value))
            json_object_set(into, name, value);
    }
}

/* In the word that its users know. */
static const char *name_of_format(const char *class_name)
{
    static const char *const known[] = {"RCFile", "SequenceFile", "HBase", "Kudu", "Hoodie"};
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (strstr(class_name, known[i]))
            return known[i];
    return class_name;
}

static TableFormat find_format(const char *input, const char *serde)
{
    /* Impala before 2.0 and Hive before 0.13 had other names for Parquet's classes. */
    if (g_str_has_prefix(input, "parquet.hive."))
        return FORMAT_PARQUET;
    const Format *stored = format_by_input_class(input);
    const Format *parsed = format_by_serde(serde);
    return stored && parsed && parsed != &formats[FORMAT_ICEBERG] ? format_of_pair(stored, parsed)
                                                                  : FORMAT_OTHER;
}

void definition_take_format(Table *table, const json_t *storage)
{
    const json_t *serde = thrift_get(storage, HIVE_STORAGE_SERDE);
    const char *input = text_or_empty(storage, HIVE_STORAGE_INPUT);
    const char *serde_class = text_or_empty(serde, HIVE_SERDE_CLASS);
    json_decref(table->serde_properties);
    table->serde_properties = json_object();
    copy_texts(table->serde_properties, thrift_get(serde, HIVE_SERDE_PARAMETERS));
    /* Spark repeats the location there. */
    json_object_del(table->serde_properties, "path");
    const Format *stored = format_by_input_class(input);
    table->format = find_format(input, serde_class);
    if (table->format == FORMAT_OTHER && stored && stored->name)
        refuse(table, "it has the SerDe %s, which is not supported", serde_class);
    else if (table->format == FORMAT_OTHER)
        refuse(table, "it is stored as %s, which is not supported", name_of_format(input));
}

static void take_view(Table *table, const json_t *given)
{
    const char *expanded = text_or_empty(given, HIVE_TABLE_VIEW_EXPANDED);
    table->format = FORMAT_VIEW;
    table->view_text =
        g_strdup(*expanded ? expanded : text_or_empty(given, HIVE_TABLE_VIEW_AS_WRITTEN));
    /* Hive writes each table's database into the text. Spark notes the one that was in use. */
    const char *in_use = json_text_of(table->properties, "view.catalogAndNamespace.part.1");
    in_use = in_use ? in_use : json_text_of(table->properties, "view.default.database");
    table->view_database = text_fold(in_use ? in_use : table->database);
    json_decref(table->view_fields);
    table->view_fields = json_object();
    for (guint i = 0; i < table->columns->len; i++) {
        const char *name = ((Column *)table->columns->pdata[i])->name;
        json_object_set_new(table->view_fields, name, json_string(name));
    }
    if (json_object_get(table->properties, "presto_view"))
        refuse(table, "it is a view in Trino's SQL");
}

/* Its folder is all that statements reach for it, so that must lie in the data_dirs. */
static void take_iceberg(Table *table, const Storage *data_dirs)
{
    const char *pointer = json_text_of(table->properties, ICEBERG_POINTER);
    g_autoptr(GError) error = NULL;
    g_autofree char *folder = storage_resolve(data_dirs, table->location, &error);
    g_autoptr(IcebergMetadata) metadata =
        folder && pointer ? iceberg_metadata_load(pointer, data_dirs, &error) : NULL;
    g_clear_pointer(&table->refusal, g_free);
    table->format = FORMAT_OTHER;
    g_autofree char *as_given = g_strdup(pointer);
    if (!metadata || !mirror_metadata(table, metadata, &error)) {
        refuse(table, "%s", error ? error->message : "it has no " ICEBERG_POINTER);
        return;
    }
    table->format = FORMAT_ICEBERG;
    table->id = definition_id(table, metadata);
    table->partition_keys = 0;
    table->metadata_location = g_steal_pointer(&as_given);
    g_free(table->location);
    table->location = g_steal_pointer(&folder);
}

static void take_files(Table *table, const json_t *storage, const Storage *data_dirs)
{
    const char *handler = json_text_of(table->properties, "storage_handler");
    const char *provider = json_text_of(table->properties, "spark.sql.sources.provider");
    if (handler)
        refuse(table, "it is stored by %s, which is not supported", name_of_format(handler));
    if (provider && g_ascii_strcasecmp(provider, "hive") != 0 && !format_with_schema(provider))
        refuse(table, "it is a table of Spark's %s, which is not supported", provider);
    definition_take_format(table, storage);
    if (!avro_schema_property(table))
        return;
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) columns = avro_declared_columns(table, data_dirs, &error);
    if (columns)
        table_take_stored_columns(table, columns);
    else
        refuse(table, "%s", error->message);
}

static void take_buckets(Table *table, const json_t *storage)
{
    json_t *count = thrift_get(storage, HIVE_STORAGE_BUCKETS);
    g_autoptr(GPtrArray) names =
        declaration_texts(thrift_get(storage, HIVE_STORAGE_BUCKET_COLUMNS));
    if (json_integer_value(count) <= 0 || !names->len)
        return;
    json_t *columns = json_array();
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *name = text_fold(names->pdata[i]);
        json_array_append_new(columns, json_string(name));
    }
    json_object_set_new(table->declaration, DECLARED_BUCKETS,
                        json_pack("{so sO}", "columns", columns, "count", count));
}

Table *definition_of_table(const char *database, const char *name, const json_t *given)
{
    g_autoptr(Metastore) metastore = metastore_current();
    const json_t *storage = thrift_get(given, HIVE_TABLE_STORAGE);
    const char *type = text_or_empty(given, HIVE_TABLE_TYPE);
    Table *table = table_new(database, name);
    table->catalog = CATALOG_METASTORE;
    table->id = definition_id(table, NULL);
    table->owner = g_strdup(thrift_text(given, HIVE_TABLE_OWNER));
    table->create_time = json_integer_value(thrift_get(given, HIVE_TABLE_CREATED));
    table->managed = g_str_equal(type, "MANAGED_TABLE");
    copy_texts(table->properties, thrift_get(given, HIVE_TABLE_PARAMETERS));
    table->comment = g_strdup(json_text_of(table->properties, "comment"));
    json_object_del(table->properties, "comment");
    json_object_del(table->properties, "EXTERNAL");
    add_columns(table, thrift_get(storage, HIVE_STORAGE_COLUMNS));
    add_columns(table, thrift_get(given, HIVE_TABLE_KEYS));
    const char *kind = properties_find_folded(table->properties, "table_type");
    if (g_str_equal(type, "VIRTUAL_VIEW")) {
        take_view(table, given);
        return table;
    }
    const char *location = text_or_empty(storage, HIVE_STORAGE_LOCATION);
    table->location = g_strdup(path_of_location(location) ? path_of_location(location) : location);
    table->partition_keys = (guint)json_array_size(thrift_get(given, HIVE_TABLE_KEYS));
    take_buckets(table, storage);
    if (!metastore)
        refuse(table, "the server no longer has a metastore");
    else if (kind && g_ascii_strcasecmp(kind, "iceberg") == 0)
        take_iceberg(table, metastore->data_dirs);
    else
        take_files(table, storage, metastore->data_dirs);
    g_autoptr(GError) error = NULL;
    if (!table_check_columns(table->columns, &error))
        refuse(table, "%s", error->message);
    if (!table_data_columns(table))
        refuse(table, "the metastore has no columns for it");
    return table;
}
