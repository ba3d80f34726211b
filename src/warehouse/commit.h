/*
 * The stages by which a statement changes an Iceberg table. Between opening and saving, its own
 * stages edit task->commit->metadata. Whatever a statement that fails has written is removed.
 *
 *   a change:    commit_open, edits, commit_save, commit_swap
 *   a new table: commit_create, edits, commit_save, commit_record
 */
#pragma once

#include "server/statement/stages.h"
#include "table/iceberg/commit.h"
#include "warehouse/warehouse.h"

struct Commit {
    IcebergMetadata *metadata;

    char *tag;        /* in the name of each file that it adds to the table's folder */
    char *folder;     /* the table's, as a real path */
    char **roots;     /* where the table's files may lie */
    GPtrArray *freed; /* locations that the new metadata no longer needs */
    bool is_new;
    bool owns_folder; /* it made it, and so all that is there is stray until it commits */
    bool journalled;
    bool recorded; /* in the catalog, with its files struck from the journal */
    Turn *turn;
};

/*
 * Waits for the turn of task->table, reads that anew and loads its metadata.
 * It refuses a table that another catalog has, or has committed to.
 */
extern const Stage commit_open[];

/* Refuses now what the commit of a snapshot to task->table would, to spare the query before it. */
bool commit_check_ahead(Task *task, bool adds_deletes, GError **error);

/*
 * For a task->table that is not yet in the catalog. If it has no location, it gets a folder in the
 * warehouse. An edit must then set the metadata.
 */
extern const Stage commit_create[];

/* For an edit. It writes the manifests. */
bool commit_add_snapshot(Commit *commit, const IcebergChange *change, GError **error);

/* Writes the metadata and syncs it. A new table may be saved again, once it has rows. */
extern const Stage commit_save[];

/*
 * In a transaction: gives the table in the catalog the pointer and the columns of what was saved,
 * and leaves it in task->table. The caller may change more of it, and notes the change.
 */
bool commit_swap(Task *task, Store *store, GError **error);

/* In the transaction that adds a new table: gives `table` the pointer, and keeps the files. */
void commit_record(Task *task, Store *store, Table *table);

/*
 * In the transaction that drops a table: its folder is deleted once no query can be reading it.
 * For one outside both the warehouse and the data_dirs it does nothing, and returns false.
 */
bool commit_doom_table(Task *task, Store *store, const Table *table);

/* On the loop: gives up the turn, and leaves what was not committed in task->strays. */
void commit_end(Task *task);
