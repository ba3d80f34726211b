/* Sorts a scan's data files by how their columns are to be read. */
#pragma once

#include "exec/worker/scan/iceberg/reading.h"
#include "exec/worker/scan/stored/groups.h"

/* Each path's owner is its IcebergFile. Those in `deleted` are apart, so only they pay for it. */
bool grouping_add_files(const Reading *reading, const GPtrArray *files, GHashTable *deleted,
                        FileGroups *groups, GError **error);
