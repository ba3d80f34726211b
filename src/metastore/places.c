#include "metastore/places.h"

#include "metastore/definition.h"
#include "metastore/fields.h"
#include "metastore/names.h"
#include "metastore/partitions.h"
#include "metastore/settings.h"
#include "storage/path.h"

#define TABLES_PER_CALL 200U

enum { REQUEST_DATABASE = 1, REQUEST_TABLES };
enum { RESULT_TABLES = 1 };

static bool add_outlying_partitions(Table *table, const json_t *given, GError **error)
{
    const json_t *keys = thrift_get(given, HIVE_TABLE_KEYS);
    for (size_t i = 0; i < json_array_size(keys); i++) {
        const char *name = thrift_text(json_array_get(keys, i), HIVE_COLUMN_NAME);
        columns_add(table->columns, name ? name : "", (DataType){.kind = TYPE_STRING}, NULL);
    }
    table->partition_keys = table->columns->len;
    definition_take_format(table, thrift_get(given, HIVE_TABLE_STORAGE));
    g_autoptr(GPtrArray) partitions = metastore_find_partitions(table, NULL, NULL, NULL, error);
    for (guint i = 0; partitions && i < partitions->len; i++) {
        const Partition *partition = partitions->pdata[i];
        if (path_of_location(partition->location) &&
            !path_lies_in(partition->location, table->location))
            json_object_set_new(table->partitions, partition->name,
                                json_string(partition->location));
    }
    return partitions != NULL;
}

static bool add_place(GPtrArray *places, const char *database, const json_t *given,
                      bool with_partitions, GError **error)
{
    const char *name = thrift_text(given, HIVE_TABLE_NAME);
    const char *location =
        thrift_text(thrift_get(given, HIVE_TABLE_STORAGE), HIVE_STORAGE_LOCATION);
    if (!name || !location || !path_of_location(location))
        return true;
    Table *table = table_new(database, name);
    table->catalog = CATALOG_METASTORE;
    table->location = g_strdup(path_of_location(location));
    g_ptr_array_add(places, table);
    return !with_partitions || add_outlying_partitions(table, given, error);
}

static void put_names(GByteArray *out, const char *database, char *const *names, guint count)
{
    thrift_field_text(out, REQUEST_DATABASE, database);
    thrift_field_list(out, REQUEST_TABLES, THRIFT_STRING, count);
    for (guint i = 0; i < count; i++)
        thrift_put_string(out, names[i]);
}

/* As for one table, old metastores lack the one call, and new ones the other. */
static json_t *get_tables(const char *database, char *const *names, guint count, GError **error)
{
    g_auto(MetastoreCall) call = metastore_call_of("get_table_objects_by_name_req", ASK_IN_EARNEST);
    thrift_field(call.arguments, 1, THRIFT_STRUCT);
    put_names(call.arguments, database, names, count);
    metastore_put_capabilities(call.arguments);
    thrift_put_stop(call.arguments);
    if (metastore_call(&call, 0, error))
        return json_pack("[O*]", thrift_get(metastore_value(&call), RESULT_TABLES));
    if (!call.is_unknown)
        return NULL;
    g_clear_error(error);
    g_auto(MetastoreCall) old = metastore_call_of("get_table_objects_by_name", ASK_IN_EARNEST);
    put_names(old.arguments, database, names, count);
    return metastore_call(&old, 0, error) ? json_pack("[O*]", metastore_value(&old)) : NULL;
}

static bool add_database(GPtrArray *places, const char *database, bool with_partitions,
                         GError **error)
{
    g_autoptr(GPtrArray) names = metastore_list_tables(database, false, error);
    for (guint first = 0; names && first < names->len; first += TABLES_PER_CALL) {
        g_autoptr(json_t) answer = get_tables(database, (char **)names->pdata + first,
                                              MIN(TABLES_PER_CALL, names->len - first), error);
        if (!answer)
            return false;
        const json_t *tables = json_array_get(answer, 0);
        for (size_t i = 0; i < json_array_size(tables); i++)
            if (!add_place(places, database, json_array_get(tables, i), with_partitions, error))
                return false;
    }
    return names != NULL;
}

bool metastore_list_places(GPtrArray *places, bool with_partitions, GError **error)
{
    if (!metastore_is_configured())
        return true;
    g_autoptr(GPtrArray) databases = metastore_list_databases(error);
    for (guint i = 0; databases && i < databases->len; i++)
        if (!add_database(places, databases->pdata[i], with_partitions, error))
            return false;
    return databases != NULL;
}
