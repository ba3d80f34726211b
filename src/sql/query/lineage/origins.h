/* What each column of a typed tree stands for: a column of a table or a view, or other values. */
#pragma once

#include "sql/query/tree/query.h"
#include "table/derivation.h"

typedef struct {
    const Expr *value;
    Bearing bearing;
} Input;

typedef struct {
    const Table *table;
    const char *column; /* NULL for a row's file or position */
} Stored;

typedef struct {
    GArray *inputs; /* of Input */
    GArray *stored; /* of Stored; a view passes on its query's columns as they are */
} Origin;

/* From each column's Expr to its Origin. `shared` gives the SHARED_ROWS, and may be NULL. */
GHashTable *origins_find(QueryNode *root, QueryNode *shared);

/* The value at a place in the rows of a select or a set operation. */
const Expr *origins_output(const QueryNode *query, size_t place);

/* Whether it stands for a table under policies, whose insides are no part of any lineage. */
bool origins_is_sealed(const Source *source);

/* Whether the view is one that the statement itself names. */
bool origins_is_named_view(const Source *source);
