/* The metastore's part in a write to one of its tables of plain files. These block. */
#pragma once

#include "table/table.h"

/* The table as it is now. It refuses one whose files must be as only Hive or Spark makes them. */
Table *metastore_reread_to_fill(const Table *table, GError **error);

/*
 * For the partitions whose names are the keys of `written`: registers the new ones in the table's
 * folder, and takes from the others the statistics by which Hive would answer without reading.
 */
bool metastore_note_filled(const Table *table, json_t *written, GError **error);
