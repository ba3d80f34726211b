#include "table/table.h"

#include "base/error.h"
#include "base/json.h"
#include "table/properties.h"

Table *table_new(const char *database, const char *name)
{
    Table *table = g_new(Table, 1);
    *table = (Table){.database = g_strdup(database),
                     .name = g_strdup(name),
                     .columns = columns_new(),
                     .properties = json_object(),
                     .serde_properties = json_object(),
                     .declaration = json_object(),
                     .view_fields = json_object(),
                     .view_sources = json_object(),
                     .partitions = json_object()};
    return table;
}

void table_free(Table *table)
{
    g_free(table->database);
    g_free(table->name);
    g_free(table->location);
    g_free(table->comment);
    g_free(table->owner);
    g_clear_pointer(&table->columns, g_ptr_array_unref);
    json_decref(table->properties);
    json_decref(table->serde_properties);
    json_decref(table->declaration);
    json_decref(table->partitions);
    g_free(table->view_text);
    g_free(table->view_database);
    json_decref(table->view_fields);
    json_decref(table->view_sources);
    g_free(table->metadata_location);
    g_free(table->refusal);
    json_decref(table->policies);
    json_decref(table->reader);
    json_decref(table->former_names);
    json_decref(table->granted_columns);
    g_free(table);
}

Table *table_copy(const Table *table)
{
    Table *copy = g_new(Table, 1);
    *copy = (Table){
        .catalog = table->catalog,
        .id = table->id,
        .database = g_strdup(table->database),
        .name = g_strdup(table->name),
        .format = table->format,
        .location = g_strdup(table->location),
        .columns = columns_copy(table->columns),
        .partition_keys = table->partition_keys,
        .properties = json_incref(table->properties),
        .serde_properties = json_incref(table->serde_properties),
        .declaration = json_incref(table->declaration),
        .partitions = json_incref(table->partitions),
        .metadata_location = g_strdup(table->metadata_location),
        .managed = table->managed,
        .on_branch = table->on_branch,
        .session = table->session,
        .refusal = g_strdup(table->refusal),
        .granted_columns = json_incref(table->granted_columns),
        .is_passed_on = table->is_passed_on,
        .is_restricted = table->is_restricted,
    };
    return copy;
}

bool database_is_system(const char *database)
{
    return g_str_equal(database, SYS_DATABASE) || g_str_equal(database, INFORMATION_SCHEMA);
}

bool table_is_system(const Table *table)
{
    return database_is_system(table->database);
}

bool table_is_view(const Table *table)
{
    return !table->location;
}

bool table_is_materialized(const Table *table)
{
    return table->format == FORMAT_ICEBERG && table->view_text;
}

guint table_data_columns(const Table *table)
{
    return table->columns->len - table->partition_keys;
}

void table_take_stored_columns(Table *table, const GPtrArray *columns)
{
    g_ptr_array_remove_range(table->columns, 0, table_data_columns(table));
    GPtrArray *all = columns_new();
    for (guint i = 0; i < columns->len; i++) {
        const Column *column = columns->pdata[i];
        if (table_find_column(table, column->name) < 0)
            columns_add(all, column->name, column->type, column->comment);
    }
    g_ptr_array_extend_and_steal(all, table->columns);
    table->columns = all;
}

int table_find_column(const Table *table, const char *name)
{
    for (guint i = 0; i < table->columns->len; i++)
        if (g_str_equal(((const Column *)table->columns->pdata[i])->name, name))
            return (int)i;
    return -1;
}

bool table_withholds(const Table *table, const char *column)
{
    return table->granted_columns && !json_object_get(table->granted_columns, column);
}

bool table_is_purged(const Table *table)
{
    const char *purge = json_text_of(table->properties, PURGE_PROPERTY);
    if (table->format == FORMAT_ICEBERG && !properties_allow_collection(table->properties))
        return false;
    return purge ? g_ascii_strcasecmp(purge, "true") == 0 : table->managed;
}

bool table_check_readable(const Table *table, GError **error)
{
    return !table->refusal || error_set(error, ERR_UNSUPPORTED, "Cannot read %s.%s: %s",
                                        table->database, table->name, table->refusal);
}

bool table_check_own(const Table *table, GError **error)
{
    if (table->catalog != CATALOG_METASTORE)
        return true;
    error_set(error, ERR_UNSUPPORTED,
              "%s.%s is the metastore's, where only INSERT into an Iceberg table is supported",
              table->database, table->name);
    return error_hint(error, "Run this statement in Hive.");
}

bool table_check_columns(const GPtrArray *columns, GError **error)
{
    if (columns->len > TABLE_MAX_COLUMNS)
        return error_set(error, ERR_LIMIT, "A table has at most %d columns", TABLE_MAX_COLUMNS);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < columns->len; i++) {
        const Column *column = columns->pdata[i];
        if (!g_hash_table_add(names, column->name))
            return error_set(error, ERR_INVALID, "Duplicate column name: %s", column->name);
    }
    return true;
}
