/*
 * Changes to the catalog. What is new is the native catalog's. The other calls take a table that
 * the caller holds, so its rights were checked when it was opened, and go to that table's catalog.
 */
#pragma once

#include "catalog/catalog.h"
#include "store/clerk.h"

/*
 * What was learned from the catalog holds while this stays the same. Each change to a table, a
 * database or a grant advances it, before the change is acknowledged. Any thread may ask.
 */
int64_t catalog_edition(const Clerk *clerk);

/* No later edition has changed what the name stands for, or who may use it. */
int64_t catalog_table_edition(const Clerk *clerk, const char *database, const char *name);

/* Advances the edition, for a change that was made behind the server's back. */
void catalog_refresh(Store *store);
void catalog_refresh_table(Store *store, const Table *table);

/* How long what was learned holds at most, as the metastore tells of no changes. */
int64_t catalog_shelf_life_us(void);

/* Whether a column of this type can be stored and read back. */
bool catalog_holds_type(DataType type);

void catalog_add_table(Store *store, const Viewer *creator, const Table *table);

/*
 * The same table as it is now, whatever it is called; NULL if it has been dropped. So that writes
 * stay short, it has no partitions until they are read.
 */
Table *catalog_reread(Store *store, const Table *table);
void catalog_read_partitions(Store *store, Table *table);

/* What Table.partitions would have under this name, as a new value, or NULL. */
json_t *catalog_find_partition(Store *store, const Table *table, const char *name);

/* Stores all but the partitions over the table of the same id. Its grants follow a new name. */
void catalog_update_table(Store *store, const Table *table);

/* Its grants and policies go with it. */
void catalog_drop_table(Store *store, const Table *table);

/* Records a partition's location, or with NULL that it is dropped. Forgetting undoes either. */
void catalog_put_partition(Store *store, const Table *table, const char *name,
                           const char *location);
void catalog_forget_partition(Store *store, const Table *table, const char *name);

/* Forgets it only if it is recorded as dropped. */
void catalog_unmark_partition(Store *store, const Table *table, const char *name);

/* Adds it, or replaces the one of its name. */
void catalog_put_database(Store *store, const Database *database);

/* It must have no tables. Its grants go with it. */
void catalog_drop_database(Store *store, const char *name);
