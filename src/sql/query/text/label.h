/* Other names for the result columns that have no alias. */
#pragma once

#include <glib.h>

#include "base/manner.h"

/* Each renames those of the query's `columns`, which have Hive's names. Impala's go by the
 * expression. */
void label_columns(const char *source, GPtrArray *columns);

/* Whoever reads a view finds them numbered by their places among the columns of its stars. */
void label_by_place(const char *source, SqlDialect dialect, GPtrArray *columns);
