/* The names of a table's files tell of its partitions and its commits. */
#pragma once

#include "table/table.h"

/* If the table is restricted, an error that names one of its files gives way to one that does not.
 */
void screen_error(const Table *table, GError **error);
