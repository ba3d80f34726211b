/* One statement or metadata call in the server: who asks, what, and the answer. */
#pragma once

#include "base/pace.h"
#include "base/redact.h"
#include "base/viewer.h"
#include "base/zone.h"
#include "server/core/session.h"
#include "server/run/errand.h"
#include "sql/statement.h"
#include "storage/storage.h"
#include "store/store.h"
#include "table/database.h"
#include "wm/plan/validate.h"

typedef struct Admission Admission;
typedef struct Commit Commit;
typedef struct Course Course;
typedef struct Lease Lease;
typedef struct Operators Operators;
typedef struct Task Task;

/* What a statement works on, which decides what it holds and what can stop it. */
typedef enum {
    /* It holds a lease and a Commit, and any cancel or timeout stops it. */
    SCOPE_TABLES,
    /* Long work on the sys database. The session's timeouts are for queries, and spare it. */
    SCOPE_RECORDS,
    /* Brief work on the server or the session. Any stage on the clerk's thread may be its commit.
     */
    SCOPE_CONTROL,
} StatementScope;

typedef struct {
    const Stage *stages;
    StatementScope scope;
    const char *admin_only;    /* completes "only an administrator may ...", or NULL */
    size_t state_size;         /* of task->state, which starts as zeros */
    void (*end)(Task *task);   /* on the loop, however it ended */
    void (*clear)(Task *task); /* afterwards, on any thread, for a state that can be large */
} StatementType;

struct Task {
    Server *server;
    Session *session;
    Operation *operation;
    const StatementType *type;
    const Statement *statement; /* this and its text are NULL for a metadata call */
    char *text;
    Redacted kept;       /* all of it that may be stored, shown or sent out; for the loop alone */
    int64_t held_bytes;  /* of statements_total_memory */
    Variables *overlaid; /* NULL unless the statement came with variables of its own */

    /* Copies, for the clerk's thread. */
    Clerk *clerk;
    Viewer *viewer;
    char *database; /* the statement's, or else the session's */
    char *session_database;
    Storage *data_dirs;
    const char *warehouse_dir;
    PlanHost host;
    const Zone *zone;
    SqlDialect dialect;
    Manner manner; /* of the statement, when it came */

    /* The answer. */
    GPtrArray *columns; /* NULL if there is no result set */
    GPtrArray *packed;  /* the earlier rows, as GBytes */
    Batch *rows;
    int64_t modified_rows; /* -1 unless it writes rows */
    GPtrArray *notices;
    GError *error;

    Course *course; /* the machine's own */
    Admission *admission;
    Pace *pace;        /* of its stages on threads */
    void *state;       /* the statement's own */
    void *stage_state; /* that of the stage in which it waits */

    /* Its work for the engine. */
    Errand errand;            /* what the statement asks */
    Job *job;                 /* the present stage's; the machine cancels one that outlasts it */
    const Analysis *analysis; /* of its last query, or NULL */
    JobReply *analyzed;       /* which holds that */
    int64_t analysis_bytes;   /* of statements_total_memory */
    JobReply *reply;          /* what came of the execution */
    Operators *operators;     /* the figures of its last execution, or NULL */
    Batch *fetched;           /* with all its rows, if they are not for the client */

    /* What stages hand to each other. */
    bool settled; /* nothing is left to do */
    Table *table;
    Database *adopted; /* the metastore's, of which it will make a twin */

    /* Its hold on the warehouse, which the machine takes and gives up. */
    Lease *lease;
    Commit *commit;
    json_t *veil; /* that of its last job to read plain files, or NULL */
};

/* Takes over the statement. The text must be short. */
Task *task_new(Server *server, Operation *operation, const StatementType *type,
               Statement *statement, const char *text);

/* Lets go of all that belongs to the loop. After that, any thread may free it. */
void task_detach(Task *task);
void task_free(Task *task);

/* Counts its text and variables as they are now, or sets task->error. */
void task_hold_text(Task *task);

/* Takes over the reply, which may be NULL, and counts it or sets task->error. */
void task_set_analysis(Task *task, JobReply *reply);

const Variables *task_variables(const Task *task);

/* `action` completes "only an administrator may ...". */
bool task_require_admin(Task *task, const char *action);

/* Records what the statement did. A denial is recorded when the task finishes. */
void task_audit(const Task *task, const char *event, const char *object);

/* Declares a result set. `layout` is its columns, as in "name string,size int". */
void task_set_columns(Task *task, const char *layout);

/* Gives the client the columns before the end, and so a handle by which to fetch or cancel. */
void task_publish_columns(Task *task);

/* Adds a row to a result of one column for each string. */
void task_add_lines(Task *task, const GPtrArray *lines);

/*
 * `cells` has a letter for each column: t for text (or NULL), i for int or bool, I for an int that
 * is NULL if negative, l for int64_t, d for double, and - for a NULL that takes no argument.
 */
void task_add_row(Task *task, const char *cells, ...);

/* Follows a row that was added to task->rows cell by cell. */
void task_end_row(Task *task);

/* Adds a row to a result of one column. */
void task_say(Task *task, const char *format, ...) G_GNUC_PRINTF(2, 3);

void task_notice(Task *task, const char *format, ...) G_GNUC_PRINTF(2, 3);

PlanHost task_plan_host(const Server *server);
