/* The partitions and files of a table of plain files, wherever they are listed. These block. */
#pragma once

#include "table/layout.h"

/* As layout_find_partitions. `filters` are ScanFilter that `choose` applies too; may be NULL. */
GPtrArray *catalog_find_partitions(const Table *table, const Storage *data_dirs,
                                   const GPtrArray *filters, PartitionChooser choose, void *data,
                                   GError **error);

/* As layout_list_files. */
bool catalog_list_files(const Table *table, GPtrArray *partitions, const Storage *data_dirs,
                        GError **error);
