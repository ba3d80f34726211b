/* Where the metastore's tables lie, so that nothing else is written there. This blocks. */
#pragma once

#include "table/table.h"

/*
 * Adds a Table for each that has files, as catalog_list_places gives ours. Their `partitions` have
 * those that lie outside their folders, if they are asked for. With no metastore it adds none.
 */
bool metastore_list_places(GPtrArray *places, bool with_partitions, GError **error);
