/*
 * What a catalog must do. To add one, write a file with its CatalogDriver, and give it a
 * CatalogKind and a row in driver.c. A driver checks no rights, so only src/catalog/ may include
 * this. One that fails calls store_fail, and gives NULL or an empty list.
 */
#pragma once

#include "catalog/catalog.h"

/* The calls of change.h, for a catalog whose tables can be changed. */
typedef struct {
    Table *(*reread)(Store *store, const Table *table);
    void (*update)(Store *store, const Table *table);
    void (*drop)(Store *store, const Table *table);
    void (*read_partitions)(Store *store, Table *table);
    json_t *(*find_partition)(Store *store, const Table *table, const char *name);
    void (*put_partition)(Store *store, const Table *table, const char *name, const char *location);
    void (*forget_partition)(Store *store, const Table *table, const char *name);
    void (*unmark_partition)(Store *store, const Table *table, const char *name);
} CatalogWriter;

/* A list of names is an array that owns its strings, in any order. */
typedef struct {
    /* Both may be asked about a database that the catalog does not have. */
    Table *(*find_table)(Store *store, const char *database, const char *name);
    GPtrArray *(*list_tables)(Store *store, const char *database, TableListing listing);

    /* NULL unless names can appear in it unasked. It waits briefly, and never fails. */
    bool (*has_namesake)(Store *store, const char *database, const char *name);

    /* NULL if it brings no databases. Those of one name merge. */
    bool (*has_database)(Store *store, const char *name);
    Database *(*find_database)(Store *store, const char *name);
    GPtrArray *(*list_databases)(Store *store);

    /* As in survey.h. NULL if its tables have no files. */
    GPtrArray *(*list_places)(Store *store);
    Table *(*find_iceberg_near)(Store *store, const char *folder);

    const CatalogWriter *writer; /* NULL if it is read-only */
} CatalogDriver;

extern const CatalogDriver native_driver;
extern const CatalogDriver system_driver;
extern const CatalogDriver metastore_driver;

extern const CatalogDriver *const catalog_drivers[CATALOG_COUNT];
