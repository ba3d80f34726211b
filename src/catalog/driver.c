#include "catalog/driver.h"

const CatalogDriver *const catalog_drivers[CATALOG_COUNT] = {
    [CATALOG_NATIVE] = &native_driver,
    [CATALOG_SYSTEM] = &system_driver,
    [CATALOG_METASTORE] = &metastore_driver,
};
