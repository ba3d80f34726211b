/*
 * Tables and views in the sys database. These check no rights, so only src/catalog/ may use them;
 * its headers have their contracts. A `session` of 0 means the tables that are not temporary.
 */
#pragma once

#include "store/store.h"
#include "table/table.h"

/* NULL if there is none. */
Table *tables_find(Store *store, int64_t session, const char *database, const char *name);
Table *tables_reread(Store *store, const Table *table);
Table *tables_find_iceberg_near(Store *store, const char *folder);

/* Arrays of names. The first includes views, and materialized views have the format Iceberg. */
GPtrArray *tables_list(Store *store, int64_t session, const char *database);
GPtrArray *tables_list_views(Store *store, int64_t session, const char *database,
                             TableFormat format);

/* Arrays of Tables. */
GPtrArray *tables_list_places(Store *store);
GPtrArray *tables_list_made_from(Store *store, const Table *source); /* materialized views */
GPtrArray *tables_list_temporaries(Store *store, int64_t session, const char *database);

bool tables_hold_type(DataType type);

void tables_add(Store *store, const Table *table);
void tables_update(Store *store, const Table *table);
void tables_put_sources(Store *store, const Table *view);
void tables_drop(Store *store, const Table *table);

void tables_read_partitions(Store *store, Table *table);
json_t *tables_find_partition(Store *store, const Table *table, const char *name);
void tables_put_partition(Store *store, const Table *table, const char *name, const char *location);
void tables_forget_partition(Store *store, const Table *table, const char *name);
void tables_unmark_partition(Store *store, const Table *table, const char *name);
