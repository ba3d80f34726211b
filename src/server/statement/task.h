/* A statement that the server carries out itself, and its answer. */
#pragma once

#include "base/zone.h"
#include "server/session.h"
#include "server/statement/inquiry.h"
#include "sql/statement.h"
#include "store/store.h"
#include "store/viewer.h"
#include "table/iceberg/metadata.h"
#include "wm/plan/edit.h"

#define MAX_STAGE_NESTING 4

typedef struct Commit Commit;
typedef struct Lease Lease;
typedef struct Stage Stage;
typedef struct Task Task;
typedef struct Writing Writing;

/* A step that fails sets task->error. */
typedef void (*TaskStep)(Task *task);

/* A step inside a transaction. It must refuse before it changes anything. */
typedef bool (*CatalogWork)(Task *task, Store *store, GError **error);

/* The same, for a statement on plans. An edit that it makes before it refuses is dropped. */
typedef bool (*PlanWork)(Task *task, Edit *edit, Store *store, GError **error);

struct Task {
    Server *server;
    Session *session;
    Operation *operation;
    Statement *statement; /* this and its text are NULL for a metadata call */
    char *text;
    Inquiry *inquiry;
    Variables *overlaid; /* NULL unless the statement came with variables of its own */

    /* Copies, for the clerk's thread. */
    Clerk *clerk;
    Viewer *viewer;
    char *database; /* the statement's, or else the session's */
    char *session_database;
    char **data_dirs;
    const char *warehouse_dir;
    int64_t max_executors;
    const Zone *zone;

    GPtrArray *columns; /* NULL if there is no result set */
    Batch *rows;
    int64_t modified_rows; /* -1 unless it writes rows */
    GPtrArray *notices;
    GError *error;
    bool active_changed;
    Plan *active_plan;
    char *title; /* of a change to plans, and what it was made to */
    char *object;

    TaskStep work;
    TaskStep then;
    CatalogWork catalog_work;
    PlanWork plan_work;
    char **groups; /* of the user that EXPLAIN ROUTE names */

    /* Where it is among its stages. */
    const Stage *first_stage;
    const Stage *stage;
    const Stage *includers[MAX_STAGE_NESTING];
    int nesting;
    bool waiting;
    bool in_transaction;
    GError *stop; /* one that came during a transaction */

    /* What stages hand to each other. */
    const char *change;
    bool committed;
    bool settled; /* nothing is left to do */
    Table *table;
    IcebergMetadata *metadata; /* of a table that is only read */
    json_t *sources;           /* of a materialized view */
    GPtrArray *found;      /* what was found of files, or is to be deleted; it frees its elements */
    GPtrArray *neighbours; /* the tables whose files a purge must spare */
    json_t *reply;
    Batch *fetched;
    Lease *lease;
    GPtrArray *strays; /* deleted when it ends */
    Commit *commit;
    Writing *writing;
};

/* Takes over the statement. */
Task *task_new(Server *server, Operation *operation, Statement *statement, const char *text);

/* Gives the answer to the operation, and frees the task. */
void task_finish(Task *task);

/* Runs `work` on the clerk's thread, `then` (or NULL) on the loop if that went well, and finishes.
 */
void task_send_to_clerk(Task *task, TaskStep work, TaskStep then);
void task_send_to_catalog(Task *task, CatalogWork work, TaskStep then);

/* On the clerk's thread: runs `work` in a transaction. */
void task_transact(Task *task, CatalogWork work);

const Variables *task_variables(const Task *task);

/* `action` completes "only an administrator may ...". */
bool task_require_admin(Task *task, const char *action);

/* Records what the statement did. A denial is recorded when the task finishes. */
void task_audit(const Task *task, const char *event, const char *object);

/* Declares a result set. `layout` is its columns, as in "name string,size int". */
void task_set_columns(Task *task, const char *layout);

/* Adds a row to a result of one column for each string. */
void task_add_lines(Task *task, const GPtrArray *lines);

/*
 * `cells` has a letter for each column: t for text (or NULL), i for int or bool, I for an int that
 * is NULL if negative, l for int64_t, d for double, and - for a NULL that takes no argument.
 */
void task_add_row(Task *task, const char *cells, ...);

/* Adds a row to a result of one column. */
void task_say(Task *task, const char *format, ...) G_GNUC_PRINTF(2, 3);

void task_notice(Task *task, const char *format, ...) G_GNUC_PRINTF(2, 3);
