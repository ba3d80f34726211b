/*
 * A location that a grant on a URI allowed is fenced in at the real place that it then had. Whoever
 * can write there may add links, or rewrite metadata, and neither must lead the server elsewhere.
 */
#pragma once

#include "storage/storage.h"
#include "table/table.h"

/* For a draft, or a table of an analysis: it changes the declaration in place. */
void fence_put(Table *table, const char *location, const char *real);

/* Takes those of `from` that no fence of the table covers, if any. Its copies stay as they are. */
bool fence_take_all(Table *table, const Table *from);

/* What the table may reach by way of `location`, which is one of its own or lies in one. */
Storage *fence_storage(const Table *table, const char *location, const Storage *data_dirs);

/* For an Iceberg table, whose folder may also lie in the warehouse. */
Storage *fence_storage_with_folder(const Table *table, const Storage *data_dirs);

/* That `real`, to which the location has led, is within its fence, if it has one. */
bool fence_check(const Table *table, const char *location, const char *real, GError **error);

/* Rewords a refusal by fence_storage's result, which would blame the data_dirs. */
void fence_explain(const Table *table, const char *location, GError **error);

/* The table's location, and those of its partitions that have their own. It borrows them. */
GPtrArray *fence_list_locations(const Table *table);
