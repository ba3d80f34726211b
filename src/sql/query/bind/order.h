/* DISTINCT, ORDER BY and LIMIT, which the parser calls modifiers. */
#pragma once

#include "sql/query/bind/scope.h"

/* Puts those of `node` into `query`, which has its columns. The scope has its items. */
bool order_bind(Binder *binder, const Scope *scope, const json_t *node, QueryNode *query);

/* A key, with the direction and the place of NULLs that the node `order` asks for. */
SortKey order_key(const Binder *binder, const json_t *order, const Expr *value);

/*
 * Hive's one reducer gives rows in the order of the last window, or else of the groups. So a
 * finished select with a LIMIT and no ORDER BY is given that order, and keeps the rows that Hive
 * would.
 */
void order_as_reducer(Binder *binder, QueryNode *query);
