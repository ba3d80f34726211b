/* The PARTITION clause of INSERT and LOAD DATA. */
#pragma once

#include "sql/write/target.h"

typedef struct {
    GArray *named;  /* the places of its columns, in its order */
    GPtrArray *row; /* for each of the table's columns, the literal that it gives, or NULL */
    bool is_static; /* it gives each of the table's partition keys a value */
    guint at;       /* its first token */
} PartitionClause;

void partition_clause_init(PartitionClause *clause, const Write *write);
void partition_clause_clear(PartitionClause *clause);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PartitionClause, partition_clause_clear)

/* Reads the clause, if one stands at the cursor. */
bool partition_clause_read(PartitionClause *clause, Write *write);

/* If it is static, puts its values into the plan as `static_partition`. */
void partition_clause_plan(const PartitionClause *clause, Write *write);
