/* Impala names a result column that has no alias by its expression. */
#pragma once

#include <glib.h>

/* Renames those of the query's `columns`, which have Hive's names. */
void label_columns(const char *source, GPtrArray *columns);
