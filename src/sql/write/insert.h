/* INSERT, in Hive's and Impala's spellings. Both calls give the SQL of the new rows. */
#pragma once

#include "sql/write/target.h"

const char *insert_compile(Write *write);

/* The whole text is a query. Each of its `columns` goes to the table's of that name. */
const char *insert_compile_query(Write *write, const GPtrArray *columns);
