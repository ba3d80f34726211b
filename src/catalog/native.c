/* The server's own catalog: the databases and tables that are rows of the sys database. */
#include "catalog/driver.h"
#include "store/databases.h"
#include "store/tables.h"

static Table *find_table(Store *store, const char *database, const char *name)
{
    return tables_find(store, 0, database, name);
}

static GPtrArray *list_tables(Store *store, const char *database, TableListing listing)
{
    if (listing == LIST_ALL)
        return tables_list(store, 0, database);
    return tables_list_views(store, 0, database,
                             listing == LIST_VIEWS ? FORMAT_VIEW : FORMAT_ICEBERG);
}

static const CatalogWriter writer = {
    .reread = tables_reread,
    .update = tables_update,
    .drop = tables_drop,
    .read_partitions = tables_read_partitions,
    .find_partition = tables_find_partition,
    .put_partition = tables_put_partition,
    .forget_partition = tables_forget_partition,
    .unmark_partition = tables_unmark_partition,
};

const CatalogDriver native_driver = {
    .find_table = find_table,
    .list_tables = list_tables,
    .has_database = databases_contain,
    .find_database = databases_find,
    .list_databases = databases_list,
    .list_places = tables_list_places,
    .find_iceberg_near = tables_find_iceberg_near,
    .writer = &writer,
};
