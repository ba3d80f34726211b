/*
 * A restored sys database is older than the tables' files. This brings the two together as the
 * server starts, and says in the log what it finds. It deletes no file.
 */
#pragma once

#include "storage/storage.h"
#include "store/store.h"

/*
 * Call it once the journal is empty. `is_in_use` says that the warehouse has been used before, so
 * that a table's folder which is missing was dropped, and is not merely yet to be copied.
 */
bool restore_reconcile(Store *store, const char *warehouse_dir, Storage *data_dirs, bool is_in_use,
                       GError **error);
