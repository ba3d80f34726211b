#include "catalog/survey.h"

#include "catalog/driver.h"
#include "store/tables.h"

GPtrArray *catalog_list_places(Store *store)
{
    GPtrArray *places = g_ptr_array_new_with_free_func((GDestroyNotify)table_free);
    for (CatalogKind i = 0; i < CATALOG_COUNT; i++) {
        guint first = places->len;
        if (catalog_drivers[i]->list_places)
            g_ptr_array_extend_and_steal(places, catalog_drivers[i]->list_places(store));
        for (guint j = first; j < places->len; j++)
            ((Table *)places->pdata[j])->catalog = i;
    }
    return places;
}

Table *catalog_find_iceberg_near(Store *store, const char *folder)
{
    for (CatalogKind i = 0; i < CATALOG_COUNT; i++) {
        const CatalogDriver *driver = catalog_drivers[i];
        Table *table = driver->find_iceberg_near ? driver->find_iceberg_near(store, folder) : NULL;
        if (table) {
            table->catalog = i;
            return table;
        }
    }
    return NULL;
}

GPtrArray *catalog_list_temporaries(Store *store, int64_t session, const char *database)
{
    return tables_list_temporaries(store, session, database);
}
