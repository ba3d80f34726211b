/* Databases and tables in the sys database. Call these between store_begin and store_end. */
#pragma once

#include "store/store.h"
#include "table/table.h"

bool catalog_has_database(Store *store, const char *database);

/* Sorted arrays of strings. The tables include the views. */
GPtrArray *catalog_list_databases(Store *store);
GPtrArray *catalog_list_tables(Store *store, const char *database);
GPtrArray *catalog_list_views(Store *store, const char *database);
GPtrArray *catalog_list_materialized(Store *store, const char *database);

/* Every Table that has files, with only its name, id, `managed`, age, and where they are. */
GPtrArray *catalog_list_places(Store *store);

/* The temporary Tables of a session and a database. 0 and NULL stand for any. */
GPtrArray *catalog_list_temporaries(Store *store, int64_t session, const char *database);

/* NULL if there is none. The first never gives a temporary table, and the last gives either kind.
 */
Table *catalog_find_table(Store *store, const char *database, const char *name);
Table *catalog_find_temporary(Store *store, int64_t session, const char *database,
                              const char *name);
Table *catalog_find_by_id(Store *store, int64_t id);

/* An Iceberg table whose folder is this one, lies in it or holds it, or NULL. */
Table *catalog_find_iceberg_near(Store *store, const char *folder);

void catalog_add_table(Store *store, const Table *table);

/* Stores all but the partitions over the table of the same id. Its grants follow a new name. */
void catalog_update_table(Store *store, const Table *table);

/* Records a partition's location, or with NULL that it is dropped. Forgetting undoes either. */
void catalog_put_partition(Store *store, const Table *table, const char *name,
                           const char *location);
void catalog_forget_partition(Store *store, const Table *table, const char *name);

/* Forgets it only if it is recorded as dropped. */
void catalog_unmark_partition(Store *store, const Table *table, const char *name);

/* Whether a column of this type can be stored and read back. */
bool catalog_holds_type(DataType type);

/* Its grants go with it. */
void catalog_drop_table(Store *store, const Table *table);

/* Sets the error for a missing table, in the words by which Hive's clients know it. */
bool catalog_no_such_table(const char *database, const char *name, GError **error);
bool catalog_no_such_database(const char *database, GError **error);
