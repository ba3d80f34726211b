/* The engine's spelling of Hive's types. VOID is an INTEGER that is always NULL. */
#pragma once

#include "base/column.h"
#include "sql/query/expr/build.h"

/* A new string. */
char *engine_type(DataType type);
const char *print_type(Build *build, DataType type);

/* The engine's own CAST, which is not Hive's. */
const char *print_as(Build *build, const char *sql, DataType type);
