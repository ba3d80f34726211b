/* Queries and their sources in the engine's SQL. A scan is the printer's marker and its index. */
#pragma once

#include "sql/query/print/printer.h"
#include "sql/query/tree/query.h"

const char *print_query(Printer *printer, const QueryNode *query);

/* What may follow FROM. */
const char *print_source(Printer *printer, const Source *source);

/* `left` is the text of the join's left side. */
const char *print_join(Printer *printer, const Join *join, const char *left);

/* The item of a select list that makes a generator's rows. */
const char *print_generator(Printer *printer, const Generator *generator);

/* `rows` is what follows FROM. So is the result, which has further `columns`, if any. */
const char *print_step(Build *build, const char *rows, const char *columns);

/* A query that fails if the view behind the barrier does. */
const char *print_trial(Printer *printer, const QueryNode *barrier);
