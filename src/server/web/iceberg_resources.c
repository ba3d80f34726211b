#include "server/web/iceberg_resources.h"

#include <string.h>

#include "base/error.h"
#include "base/json.h"
#include "catalog/catalog.h"
#include "storage/path.h"
#include "table/fence.h"
#include "table/iceberg/metadata.h"

#define NAMESPACE_SEPARATOR '\x1f'

void lookup_clear(Lookup *lookup)
{
    g_clear_pointer(&lookup->storage, storage_unref);
    g_free(lookup->database);
    g_free(lookup->table);
}

typedef json_t *(*Finder)(Store *store, const Lookup *lookup, GError **error);

typedef struct {
    Finder find;
    const Lookup *lookup;
    json_t *document;
} Reading;

static bool find_document(void *data, Store *store, GError **error)
{
    Reading *reading = data;
    reading->document = reading->find(store, reading->lookup, error);
    return reading->document != NULL;
}

static json_t *read_catalog(Finder find, const Lookup *lookup, GError **error)
{
    /* Other engines have the metastore's tables from the metastore. */
    Viewer viewer = *lookup->viewer;
    viewer.skips_metastore = true;
    Lookup own = *lookup;
    own.viewer = &viewer;
    Reading reading = {find, &own, NULL};
    if (!clerk_read(lookup->clerk, find_document, &reading, error))
        g_clear_pointer(&reading.document, json_decref);
    return reading.document;
}

/* Java asks for db.t.snapshots in the namespace db.t, and tries the table db.t only after a 404. */
static bool check_not_nested(const Lookup *lookup, GError **error)
{
    return !strchr(lookup->database, NAMESPACE_SEPARATOR) ||
           catalog_no_such_database(lookup->database, error);
}

/* The system's databases hold nothing that another engine could read. */
static bool check_database(Store *store, const Lookup *lookup, GError **error)
{
    const char *name = lookup->database;
    return check_not_nested(lookup, error) &&
           catalog_check_database(store, lookup->viewer, name, error) &&
           (!database_is_system(name) || catalog_no_such_database(name, error));
}

static json_t *list_namespaces(Store *store, const Lookup *lookup, GError **error)
{
    if (lookup->database)
        return check_database(store, lookup, error) ? json_pack("{s[]}", "namespaces") : NULL;
    g_autoptr(GPtrArray) names = catalog_list_databases(store, lookup->viewer);
    json_t *namespaces = json_array();
    for (guint i = 0; i < names->len; i++)
        if (!database_is_system(names->pdata[i]))
            json_array_append_new(namespaces, json_pack("[s]", names->pdata[i]));
    return json_pack("{so}", "namespaces", namespaces);
}

json_t *resource_namespaces(const Lookup *lookup, GError **error)
{
    return read_catalog(list_namespaces, lookup, error);
}

static json_t *describe_namespace(Store *store, const Lookup *lookup, GError **error)
{
    g_autoptr(Database) database =
        check_database(store, lookup, error)
            ? catalog_open_database(store, lookup->viewer, lookup->database, error)
            : NULL;
    if (!database)
        return NULL;
    json_t *properties = json_pack("{ss* ss* ss*}", "comment", database->comment, "location",
                                   database->location, "owner", database->owner);
    json_object_update_missing(properties, database->properties);
    return json_pack("{s[s] so}", "namespace", database->name, "properties", properties);
}

json_t *resource_namespace(const Lookup *lookup, GError **error)
{
    return read_catalog(describe_namespace, lookup, error);
}

static json_t *list_tables(Store *store, const Lookup *lookup, GError **error)
{
    if (!check_database(store, lookup, error))
        return NULL;
    g_autoptr(GPtrArray) names =
        catalog_list_tables(store, lookup->viewer, PRIVILEGE_ALL, lookup->database, LIST_ALL);
    json_t *identifiers = json_array();
    for (guint i = 0; i < names->len && store_renew(store); i++) {
        g_autoptr(Table) table = catalog_open(store, lookup->viewer, PRIVILEGE_ALL,
                                              lookup->database, names->pdata[i], NULL);
        if (table && table->format == FORMAT_ICEBERG)
            json_array_append_new(identifiers, json_pack("{s[s] ss}", "namespace", table->database,
                                                         "name", table->name));
    }
    return json_pack("{so}", "identifiers", identifiers);
}

json_t *resource_tables(const Lookup *lookup, GError **error)
{
    return read_catalog(list_tables, lookup, error);
}

static json_t *find_pointer(Store *store, const Lookup *lookup, GError **error)
{
    if (!check_not_nested(lookup, error))
        return NULL;
    g_autoptr(Table) table = catalog_open(store, lookup->viewer, PRIVILEGE_SELECT, lookup->database,
                                          lookup->table, error);
    if (!table)
        return NULL;
    if (table->format != FORMAT_ICEBERG) {
        error_set(error, ERR_TABLE_NOT_FOUND, "%s.%s is not an Iceberg table", table->database,
                  table->name);
        return NULL;
    }
    if (lookup->reach && !*lookup->reach)
        *lookup->reach = fence_storage(table, table->location, lookup->storage);
    g_autofree char *location = path_to_location(path_of_location(table->metadata_location), NULL);
    return json_pack("{ss}", "metadata-location", location);
}

json_t *resource_table_pointer(const Lookup *lookup, GError **error)
{
    return read_catalog(find_pointer, lookup, error);
}

json_t *resource_table(const Lookup *lookup, GError **error)
{
    g_autoptr(Storage) reach = NULL;
    Lookup with_reach = *lookup;
    with_reach.reach = &reach;
    g_autoptr(json_t) pointer = resource_table_pointer(&with_reach, error);
    if (!pointer)
        return NULL;
    const char *location = json_text_of(pointer, "metadata-location");
    g_autoptr(GError) fault = NULL;
    g_autoptr(IcebergMetadata) metadata = iceberg_metadata_load(location, reach, &fault);
    if (!metadata) {
        /* Whatever its code, a client must not take it for a table that is missing or forbidden. */
        error_set(error, ERR_STORAGE, "%s", fault->message);
        return NULL;
    }
    return json_pack("{ss sO s{}}", "metadata-location", location, "metadata", metadata->document,
                     "config");
}
