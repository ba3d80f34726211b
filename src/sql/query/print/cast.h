/* Conversions in the engine's SQL. The hive_* functions are in exec/worker/udf/. */
#pragma once

#include "sql/query/expr/expr.h"

/* `sql`, of the primitive type `from`, as Hive casts it. */
const char *print_cast(Build *build, const char *sql, DataType from, DataType to);

/* Likewise, for EXPR_WRAP. */
const char *print_wrap(Build *build, const char *sql, DataType from, DataType to);

/* Whether `cast`, which is of the type `to`, has lost `sql`. */
const char *print_loss(Build *build, const char *sql, DataType from, const char *cast, DataType to);

/* A cast to STRING, of a type that is neither nested nor VOID. */
const char *print_as_text(Build *build, const char *sql, DataType from);

/*
 * Between an instant, held as a TIMESTAMP in UTC, and local time. Each gives a new string. In UTC
 * that is `sql` itself, so filters still reach the scan.
 */
char *print_local_time(const Zone *zone, const char *sql);
char *print_instant(const Zone *zone, const char *sql);
