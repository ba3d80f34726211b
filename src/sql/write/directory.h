/* The target of INSERT OVERWRITE DIRECTORY: a table with no name, which has the query's columns. */
#pragma once

#include "sql/write/target.h"

/* Whether the cursor is at [LOCAL] DIRECTORY 'path'. */
bool directory_is_next(const Reader *reader);

/* Reads that and its format, and sets the table. */
bool directory_open(Write *write);

/* Gives the table a column for each Field of the query. */
bool directory_take_columns(Write *write, const GPtrArray *fields);
