/*
 * A table's partitions as a restricted user sees them. They come from a query with that user's
 * rights, so they are those that have a row which the policies allow, under their masked names.
 */
#pragma once

#include "server/run/stages.h"

/*
 * In place of inventory_take, after contents_load and task_set_columns. It counts only the rows.
 */
extern const Stage visible_take[];
