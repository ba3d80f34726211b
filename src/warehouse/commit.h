/*
 * One statement's changes to Iceberg tables. A commit lists its files in the journal before it
 * writes any, and strikes them out in the transaction that swaps the table's pointer. So whatever
 * it wrote is removed if it does not land: by commit_end, or after a crash by the next start.
 *
 *   a change:    open, take the turn, reread, journal, load, edits, save, swap
 *   in the metastore: open, take the turn, catch up, journal, load, edits, save, entrust, publish
 *   a new table: create, journal, make folders, edits, save, record
 *
 * It has no thread of its own. Its owner takes one step at a time, each where its heading says.
 */
#pragma once

#include "metastore/swap.h"
#include "storage/storage.h"
#include "table/iceberg/commit.h"
#include "table/table.h"
#include "warehouse/warehouse.h"

typedef enum {
    COMMIT_IDLE,
    COMMIT_PLACED,     /* it knows the table's folder */
    COMMIT_JOURNALLED, /* and may write there */
    COMMIT_LANDING,    /* recorded in a transaction that has not ended */
    COMMIT_LANDED,     /* or in doubt: either way its files stay */
} CommitState;

/* What is begun anew after a conflict. */
typedef struct {
    CommitState state;
    char *tag;        /* in the name of each file that it adds to the table's folder */
    char *staging;    /* where the engine writes; may be NULL */
    bool is_new;      /* the table is not yet in the catalog */
    bool owns_folder; /* it made it, and so all that is there is stray until it lands */
    bool conflicted;
} Attempt;

typedef struct Commit {
    /* For edits, which may change the metadata and add to `freed`. */
    IcebergMetadata *metadata;
    GPtrArray *freed; /* locations that the new metadata no longer needs */
    char *folder;     /* the table's, as a real path */
    Storage *storage; /* where the table's files may lie */

    Delivery
        *delivery; /* in place of those, for plain files; commit_end settles one that is left */

    /* Only commit.c writes the rest. */
    Warehouse *warehouse;
    struct Commit *previous, *next; /* of one statement, which has one for each target */
    Sponsor *sponsor;
    Storage *data_dirs;
    Attempt attempt;
    Turn *turns[TURN_KINDS];
    GPtrArray *doomed; /* strays of the transaction under way, which may yet fail */
    GPtrArray *strays; /* deleted when it ends */
} Commit;

/* On the event loop. */

/* Takes over the sponsor, who pays for deleting its strays. */
Commit *commit_new(Warehouse *warehouse, Sponsor *sponsor);

/* Another for the same statement, after its last. Starting over, ending and freeing go for all. */
Commit *commit_add(Commit *last);
Commit *commit_first(Commit *commit);

/* True if it has the turn. Otherwise `on_turn` is called when that comes. */
bool commit_take_turn(Commit *commit, TurnKind kind, const Table *table, const char *group,
                      BackgroundStep on_turn, void *owner);
bool commit_has_turn(Commit *any, TurnKind kind); /* at any of the statement's tables */
void commit_give_up_turn(Commit *commit, TurnKind kind);

/* Drops the attempt. It keeps the turn to rewrite, so that its group cannot get ahead of it again.
 */
void commit_start_over(Commit *commit);

/* Gives up its turns, and goes on as warehouse_discard. Release the lease first. */
void commit_end(Commit *commit, GPtrArray *notices, BackgroundStep done, void *owner);

/* On a thread that may wait for files. */

/* After commit_end. */
void commit_free(Commit *any);

/* Refuses now what the commit of a snapshot would, to spare the query before it. */
bool commit_check_ahead(const Commit *commit, const Table *table, bool adds_deletes,
                        GError **error);

/* Makes attempt.staging. */
bool commit_make_staging(Commit *commit, GError **error);

bool commit_open(Commit *commit, const Table *table, GError **error);

/* Reads the metadata. It refuses a table that another catalog has, or has committed to. */
bool commit_load(Commit *commit, const Table *table, GError **error);

/* A table with no location gets a folder in the warehouse. An edit must set the metadata. */
bool commit_create(Commit *commit, Table *table, GError **error);
bool commit_make_folders(const Commit *commit, GError **error);

/* An edit. It writes the manifests. */
bool commit_add_snapshot(Commit *commit, const IcebergChange *change, GError **error);

/*
 * The same for staged files, which it moves in. They were written for the schema and declarations
 * that are given. If the table has changed too much since, it fails and sets attempt.conflicted.
 */
bool commit_apply(Commit *commit, const Table *table, const IcebergChange *change, int schema_id,
                  const json_t *declarations, GError **error);

/* Writes the metadata and syncs it. A new table may be saved again, once it has rows. */
bool commit_save(Commit *commit, Table *table, GError **error);

/* Gives a table of the metastore the pointer that it has there now. */
bool commit_catch_up(Table *table, GError **error);

/* Swaps the pointer there. If another writer came first, it sets attempt.conflicted instead. */
bool commit_publish(Commit *commit, const Table *table, SwapConsent consent, GError **error);

/* In a transaction, which commit_after_transaction must follow. */

/* Replaces *table with what the catalog has now. */
bool commit_reread(Store *store, Table **table, GError **error);

void commit_journal(Commit *commit, Store *store);

/*
 * Rereads *table, and stores it with the pointer and the columns of what was saved. It refuses if
 * the pointer is no longer the one that was loaded.
 */
bool commit_swap(Commit *commit, Store *store, Table **table, GError **error);

/* Only the first half of that, so that several tables are swapped together or not at all. */
bool commit_check_swap(const Commit *commit, Store *store, Table **table, GError **error);

/* Gives `table` the pointer and keeps the files, for a caller that stores the table itself. */
void commit_record(Commit *commit, Store *store, Table *table);

/* Before commit_publish. After a crash nothing would tell whether it landed, so its files stay. */
void commit_entrust(Commit *commit, Store *store);

/*
 * For a table that is being dropped: its folder is deleted once no query can be reading it. For one
 * outside both the warehouse and the data_dirs it does nothing, and returns false.
 */
bool commit_doom_table(Commit *commit, Store *store, const Table *table);

/* Straight after store_end. `failed` also covers a refusal by the transaction's own work. */
void commit_after_transaction(Commit *any, const Store *store, bool failed);
