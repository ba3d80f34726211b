/* Whether a write of plain files may use a folder, and delete what is there. These block. */
#pragma once

#include "storage/folder.h"
#include "storage/storage.h"
#include "table/table.h"

typedef struct Clearance Clearance;

/* For a write to `target`. It borrows them all, and adds to `tables`, of catalog_list_places. */
Clearance *clearance_new(const Table *target, GPtrArray *tables, const Storage *data_dirs,
                         const char *warehouse_dir);
void clearance_free(Clearance *clearance);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Clearance, clearance_free)

/*
 * A real folder, which may be missing, lies neither in the warehouse nor in an Iceberg table. A
 * directory neither holds nor lies in any table.
 */
bool clearance_check_folder(Clearance *clearance, const char *folder, bool replaces,
                            GError **error);

/* That no table needs these FolderEntries of the folder. */
bool clearance_check_entries(Clearance *clearance, const char *folder, const GPtrArray *entries,
                             GError **error);
