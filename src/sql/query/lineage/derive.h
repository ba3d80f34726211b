/* Column lineage: follows each column that a typed tree gives back to the tables that it reads. */
#pragma once

#include "base/json.h"
#include "sql/query/tree/query.h"

typedef struct {
    QueryNode *root;
    guint width;       /* of its rows, which for a change are the table's */
    QueryNode *shared; /* gives the SHARED_ROWS; may be NULL */
    bool reads_path;   /* its table stands for the files of LOAD DATA */
} Derived;

/* A new object, as table/derivation.h describes. */
json_t *derive(Derived derived);
