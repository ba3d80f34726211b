#include "metastore/filling.h"

#include "base/error.h"
#include "metastore/amend.h"
#include "metastore/definition.h"
#include "metastore/fields.h"
#include "metastore/names.h"
#include "metastore/partitions.h"
#include "table/acid.h"
#include "table/properties.h"

#define PARTITIONS_PER_CALL 200U

enum { ADD_DATABASE = 1, ADD_TABLE, ADD_PARTITIONS, ADD_IF_NOT_EXISTS, ADD_NEEDS_RESULT };

static bool get(MetastoreCall *call, const Table *table, GError **error)
{
    return metastore_get_table(call, table->database, table->name, ASK_IN_EARNEST, error) &&
           (metastore_value(call) ||
            error_set(error, ERR_WRONG_STATE, "%s.%s was dropped while the statement ran",
                      table->database, table->name));
}

static const char *find_obstacle(const Table *table, const json_t *given)
{
    const json_t *storage = thrift_get(given, HIVE_TABLE_STORAGE);
    const char *immutable = properties_find_folded(table->properties, "immutable");
    if (table_is_transactional(table))
        return "transactional";
    if (json_integer_value(thrift_get(storage, HIVE_STORAGE_BUCKETS)) > 0 ||
        json_object_get(table->properties, "spark.sql.sources.schema.numBuckets"))
        return "bucketed";
    if (json_integer_value(thrift_get(storage, HIVE_STORAGE_IN_SUBFOLDERS)))
        return "skewed and stored as directories";
    if (g_strcmp0(thrift_text(given, HIVE_TABLE_TYPE), "MATERIALIZED_VIEW") == 0)
        return "a materialized view";
    return immutable && g_ascii_strcasecmp(immutable, "true") == 0 ? "immutable" : NULL;
}

Table *metastore_reread_to_fill(const Table *table, GError **error)
{
    g_auto(MetastoreCall) call = {0};
    if (!get(&call, table, error))
        return NULL;
    g_autoptr(Table) now =
        definition_of_table(table->database, table->name, metastore_value(&call));
    const char *obstacle = find_obstacle(now, metastore_value(&call));
    if (!obstacle)
        return g_steal_pointer(&now);
    error_set(error, ERR_UNSUPPORTED,
              "Writing to the metastore's table %s.%s is not supported, as it is %s",
              table->database, table->name, obstacle);
    error_hint(error, "Write it in Hive.");
    return NULL;
}

static bool has_statistics(json_t *parameters)
{
    for (void *at = json_object_iter(parameters); at; at = json_object_iter_next(parameters, at))
        if (amend_is_statistic(json_object_iter_key(at)))
            return true;
    return false;
}

static MetastoreCall change_of(const Table *table, const char *method)
{
    return metastore_call_on(method, ASK_FOR_A_CHANGE, table->database, table->name);
}

static bool clear_table(const Table *table, const MetastoreCall *got, GError **error)
{
    if (!has_statistics(thrift_get(metastore_value(got), HIVE_TABLE_PARAMETERS)))
        return true;
    g_auto(MetastoreCall) call = change_of(table, "alter_table_with_environment_context");
    ThriftIn in = amend_open(got);
    thrift_field(call.arguments, 3, THRIFT_STRUCT);
    amend_parameters(call.arguments, &in, HIVE_TABLE_PARAMETERS, NULL, NULL, 0);
    amend_put_context(call.arguments, 4, NULL, 0);
    return amend_check(&in, error) && metastore_call(&call, 0, error);
}

static bool clear_partitions(const Table *table, char *const *names, guint count, GError **error)
{
    g_auto(MetastoreCall) got = {0};
    if (!metastore_get_partitions(&got, table, names, count, error))
        return false;
    const json_t *found = metastore_value(&got);
    bool has_any = false;
    for (size_t i = 0; i < json_array_size(found); i++)
        has_any |= has_statistics(thrift_get(json_array_get(found, i), HIVE_PARTITION_PARAMETERS));
    if (!has_any)
        return true;
    g_auto(MetastoreCall) call = change_of(table, "alter_partitions_with_environment_context");
    ThriftIn in = amend_open(&got);
    thrift_take_integer(&in, 1 + sizeof(int32_t));
    thrift_field_list(call.arguments, 3, THRIFT_STRUCT, json_array_size(found));
    for (size_t i = 0; i < json_array_size(found); i++)
        amend_parameters(call.arguments, &in, HIVE_PARTITION_PARAMETERS, NULL, NULL, 0);
    amend_put_context(call.arguments, 4, NULL, 0);
    return amend_check(&in, error) && metastore_call(&call, 0, error);
}

/* The fields of the table's StorageDescriptor, less its location. */
static GByteArray *copy_storage(const MetastoreCall *got, GError **error)
{
    g_autoptr(GByteArray) storage = g_byte_array_new();
    ThriftIn in = amend_open(got);
    int id = 0;
    for (ThriftType type; thrift_next_field(&in, &id, &type) && id != HIVE_TABLE_STORAGE;)
        json_decref(thrift_take(&in, type));
    amend_copy_fields(storage, &in, HIVE_STORAGE_LOCATION);
    return amend_check(&in, error) ? g_steal_pointer(&storage) : NULL;
}

static void put_partition(GByteArray *out, const Table *table, const char *name,
                          const GByteArray *storage, const char *folder)
{
    g_auto(GStrv) values = partition_name_values(name);
    thrift_field_list(out, HIVE_PARTITION_VALUES, THRIFT_STRING, g_strv_length(values));
    for (char **value = values; *value; value++)
        thrift_put_string(out, *value);
    thrift_field_text(out, HIVE_PARTITION_DATABASE, table->database);
    thrift_field_text(out, HIVE_PARTITION_TABLE, table->name);
    thrift_field(out, HIVE_PARTITION_STORAGE, THRIFT_STRUCT);
    g_byte_array_append(out, storage->data, storage->len);
    g_autofree char *location = g_build_path("/", folder, name, NULL);
    thrift_field_text(out, HIVE_STORAGE_LOCATION, location);
    thrift_put_stop(out);
    thrift_field_map_of_texts(out, HIVE_PARTITION_PARAMETERS, 0);
    thrift_put_stop(out);
}

static bool add_partitions(const Table *table, const MetastoreCall *got, char *const *names,
                           guint count, GError **error)
{
    g_autoptr(GByteArray) storage = copy_storage(got, error);
    const char *folder =
        thrift_text(thrift_get(metastore_value(got), HIVE_TABLE_STORAGE), HIVE_STORAGE_LOCATION);
    if (!storage)
        return false;
    g_auto(MetastoreCall) call = metastore_call_of("add_partitions_req", ASK_FOR_A_CHANGE);
    GByteArray *out = call.arguments;
    thrift_field(out, 1, THRIFT_STRUCT);
    thrift_field_text(out, ADD_DATABASE, table->database);
    thrift_field_text(out, ADD_TABLE, table->name);
    thrift_field_list(out, ADD_PARTITIONS, THRIFT_STRUCT, count);
    for (guint i = 0; i < count; i++)
        put_partition(out, table, names[i], storage, folder ? folder : table->location);
    thrift_field_integer(out, ADD_IF_NOT_EXISTS, THRIFT_BOOL, true);
    thrift_field_integer(out, ADD_NEEDS_RESULT, THRIFT_BOOL, false);
    thrift_put_stop(out);
    return metastore_call(&call, 0, error);
}

static bool note_partitions(const Table *table, const MetastoreCall *got, json_t *written,
                            GError **error)
{
    g_autoptr(GPtrArray) listed = metastore_list_partition_names(table, error);
    if (!listed)
        return false;
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    g_autoptr(json_t) unknown = json_copy(written);
    for (guint i = 0; i < listed->len; i++) {
        const Partition *partition = listed->pdata[i];
        if (json_object_get(written, partition->name))
            g_ptr_array_add(known, partition->location);
        json_object_del(unknown, partition->name);
    }
    for (guint first = 0; first < known->len; first += PARTITIONS_PER_CALL)
        if (!clear_partitions(table, (char **)known->pdata + first,
                              MIN(PARTITIONS_PER_CALL, known->len - first), error))
            return false;
    g_autoptr(GPtrArray) names = properties_sorted_names(unknown);
    for (guint first = 0; first < names->len; first += PARTITIONS_PER_CALL)
        if (!add_partitions(table, got, (char **)names->pdata + first,
                            MIN(PARTITIONS_PER_CALL, names->len - first), error))
            return false;
    return true;
}

bool metastore_note_filled(const Table *table, json_t *written, GError **error)
{
    g_auto(MetastoreCall) got = {0};
    return get(&got, table, error) && clear_table(table, &got, error) &&
           (!table->partition_keys || note_partitions(table, &got, written, error));
}
