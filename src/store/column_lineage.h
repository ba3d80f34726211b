/*
 * The rows of SYS.COLUMN_LINEAGE, which are kept in a *tracing* for each distinct write of a
 * target. Call these inside a transaction.
 */
#pragma once

#include "store/store.h"
#include "table/table.h"

#define LINEAGE_VIEW "column_lineage"
/* It hides this many columns for the target, and then for the source. */
#define LINEAGE_END_COLUMNS 3

/* A link is a JSON array of these, each a text or null but for the two that are 0 or 1. */
typedef enum {
    LINK_TARGET_COLUMN,
    LINK_DATABASE, /* "" for a path */
    LINK_TABLE,
    LINK_COLUMN,
    LINK_TYPE,
    LINK_DEPENDENCY,
    LINK_IN_METASTORE,
    LINK_IS_DROPPED,
    LINK_BEARING,
} LinkPart;

const char *link_text(const json_t *link, LinkPart part);

typedef struct {
    const Table *target;
    const char *operation;
    const char *query_id;
    int64_t time;
    const json_t *links;
    bool is_cut;
} Tracing;

/*
 * That of a view, a materialized view or a temporary table replaces the one before, and lasts as
 * long as its target. Any other adds to those that there are, unless one has the same links.
 */
void column_lineage_record(Store *store, const Tracing *tracing);

/* A new array of a temporary table's links. It sets `is_cut` if some are missing. */
json_t *column_lineage_of_temporary(Store *store, int64_t id, bool *is_cut);

/* A new array of the database and name that a table has now, or NULL if it has been dropped. */
json_t *column_lineage_name_now(Store *store, int64_t id);

/* Before a table is stored, perhaps under a new name, or dropped. */
void column_lineage_follow_table(Store *store, const Table *table);
void column_lineage_drop_table(Store *store, const Table *table);

void column_lineage_rename_column(Store *store, const Table *table, const char *from,
                                  const char *to);

/* Deletes some of those that are older than `before` or beyond `most_rows`. True if more are. */
bool column_lineage_expire(Store *store, int64_t before, int64_t most_rows);
