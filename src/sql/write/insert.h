/* INSERT, in Hive's and Impala's spellings. */
#pragma once

#include "sql/write/target.h"

bool insert_bind(Write *write);

/* The whole text is a query. Each of its `columns` goes to the table's of that name. */
QueryNode *insert_bind_query(Write *write, const GPtrArray *columns);
