#include "catalog/change.h"

#include "base/error.h"
#include "catalog/driver.h"
#include "catalog/restrictions.h"
#include "catalog/rights.h"
#include "store/databases.h"
#include "store/tables.h"

/* A change that is made there must be seen within 5 s. */
#define METASTORE_SHELF_LIFE_US (3 * G_TIME_SPAN_SECOND)

/* NULL, and the transaction fails, if the table's catalog is read-only. */
static const CatalogWriter *writer_of(Store *store, const Table *table)
{
    const CatalogWriter *writer = catalog_drivers[table->catalog]->writer;
    GError *error = NULL;
    if (!writer && table_check_own(table, &error))
        error_set(&error, ERR_DENIED, "%s.%s is read-only", table->database, table->name);
    if (error)
        store_fail(store, error);
    return writer;
}

int64_t catalog_edition(const Clerk *clerk)
{
    return store_edition(clerk_store(clerk));
}

int64_t catalog_table_edition(const Clerk *clerk, const char *database, const char *name)
{
    return store_table_edition(clerk_store(clerk), database, name);
}

void catalog_refresh(Store *store)
{
    store_note_change(store);
}

void catalog_refresh_table(Store *store, const Table *table)
{
    store_note_table_change(store, table->database, table->name);
}

int64_t catalog_shelf_life_us(void)
{
    return catalog_has_metastore() ? METASTORE_SHELF_LIFE_US : INT64_MAX;
}

bool catalog_holds_type(DataType type)
{
    return tables_hold_type(type);
}

void catalog_add_table(Store *store, const Viewer *creator, const Table *table)
{
    tables_add(store, table);
    rights_grant_to_creator(store, creator, table);
}

Table *catalog_reread(Store *store, const Table *table)
{
    const CatalogWriter *writer = writer_of(store, table);
    Table *now = writer ? writer->reread(store, table) : NULL;
    if (now)
        now->catalog = table->catalog;
    return now;
}

void catalog_read_partitions(Store *store, Table *table)
{
    const CatalogWriter *writer = writer_of(store, table);
    if (writer)
        writer->read_partitions(store, table);
}

json_t *catalog_find_partition(Store *store, const Table *table, const char *name)
{
    const CatalogWriter *writer = writer_of(store, table);
    return writer ? writer->find_partition(store, table, name) : NULL;
}

void catalog_update_table(Store *store, const Table *table)
{
    const CatalogWriter *writer = writer_of(store, table);
    if (!writer)
        return;
    restrictions_before_update(store, table);
    writer->update(store, table);
}

void catalog_drop_table(Store *store, const Table *table)
{
    const CatalogWriter *writer = writer_of(store, table);
    if (!writer)
        return;
    restrictions_before_drop(store, table);
    writer->drop(store, table);
}

void catalog_put_partition(Store *store, const Table *table, const char *name, const char *location)
{
    const CatalogWriter *writer = writer_of(store, table);
    if (writer)
        writer->put_partition(store, table, name, location);
}

void catalog_forget_partition(Store *store, const Table *table, const char *name)
{
    const CatalogWriter *writer = writer_of(store, table);
    if (writer)
        writer->forget_partition(store, table, name);
}

void catalog_unmark_partition(Store *store, const Table *table, const char *name)
{
    const CatalogWriter *writer = writer_of(store, table);
    if (writer)
        writer->unmark_partition(store, table, name);
}

void catalog_put_database(Store *store, const Database *database)
{
    store_note_change(store);
    databases_put(store, database);
}

void catalog_drop_database(Store *store, const char *name)
{
    store_note_change(store);
    databases_drop(store, name);
}
