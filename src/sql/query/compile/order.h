/* DISTINCT, ORDER BY and LIMIT, which the tree calls modifiers. */
#pragma once

#include "sql/query/compile/scope.h"

typedef struct {
    bool distinct;
    bool is_limited;
    bool has_other_keys; /* some key is more than a column of the result */
    const char *sql;     /* from ORDER BY on; may be empty */
} Ordering;

/* The scope has the query's items. */
bool order_compile(Compiler *compiler, const Scope *scope, const json_t *query, Ordering *ordering);

/* A key, with the direction and the place of NULLs that the node `order` asks for. */
const char *order_print(Compiler *compiler, const json_t *order, const Expr *key);
