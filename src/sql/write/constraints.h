/* NOT NULL, DEFAULT and CHECK, as they bear on the rows that a statement writes. */
#pragma once

#include "sql/write/target.h"

/* The column's DEFAULT, or else NULL in its type. */
const Expr *constraints_default(Write *write, const Column *column);

/* Gives each column of `row` that is NULL, and is not at one of the `places`, its DEFAULT. */
bool constraints_fill_row(Write *write, const GArray *places, GPtrArray *row);

/* The same query, which fails on a new row that breaks a NOT NULL or a CHECK. */
QueryNode *constraints_enforce(Write *write, QueryNode *query);
