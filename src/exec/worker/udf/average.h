/* hive_avg: the mean of integers, which are added up as doubles, as in Hive. */
#pragma once

#include <duckdb.h>
#include <glib.h>

G_BEGIN_DECLS

bool udf_register_average(duckdb_connection connection);

G_END_DECLS
