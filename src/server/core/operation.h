/* One statement as its client sees it: a state, a log, and rows to fetch. */
#pragma once

#include "base/json.h"
#include "base/manner.h"
#include "server/core/cursor.h"
#include "server/core/handle.h"
#include "server/core/server.h"

typedef enum {
    OPERATION_PREPARING, /* it is not yet known whether it is valid, or what it returns */
    OPERATION_WAITING,
    OPERATION_RUNNING,
    OPERATION_FINISHED,
    OPERATION_FAILED,
} OperationState;

/* Whoever is still at work on an operation. */
typedef struct {
    /* It must end the operation, with this error. */
    void (*stop)(void *work, const GError *error);
    /* The client has fetched, or the spool has changed. */
    void (*on_spool_change)(void *work);
    /* Its row of SYS.WM_QUERIES, or NULL. */
    json_t *(*describe)(void *work);
} Producer;

typedef struct {
    Handle handle;
    char *query_id;
    OperationState state;
    GError *error;
    GPtrArray *columns; /* NULL if it has no result set; empty until a cluster names them */
    GPtrArray *log;
    guint log_lines_fetched;
    guint first_notice, end_of_notices; /* in the log */
    SqlDialect dialect;
    int64_t rows_fetched;
    int64_t modified_rows; /* -1 unless it has written rows */
    Spool *spool;          /* NULL after a failure */

    Quota *memory; /* statements_total_memory */
    Holder holder;
    int64_t held; /* of that */
    int64_t log_bytes;

    struct Session *session; /* NULL once it is closed */
    GList session_link;
    bool prepared;
    bool is_small; /* its statement is within its allowance, or ended so */
    bool is_routed;
    char *pool_path; /* its query's, also after the end; NULL for unmanaged */
    Cursor *cursor;  /* NULL after a failure, and while it is lent */
    const Producer *producer;
    void *work;
    GSList *watchers;
    int64_t asked_at; /* when a call about it last ended, or it did */
    struct event *timeout;
    int64_t timeout_seconds;
    int64_t client_timeout_seconds; /* from the call, if its client knows TIMED_OUT */
    bool timed_out;
} Operation;

/* NULL if statements_total_memory has no room for it. */
Operation *operation_new(Server *server, Holder holder, GError **error);
Operation *operation_ref(Operation *operation);
void operation_unref(Operation *operation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Operation, operation_unref)

/* Counts memory that is kept for it against statements_total_memory. */
bool operation_hold(Operation *operation, int64_t bytes, GError **error);
void operation_release(Operation *operation, int64_t bytes);

/* The event is made active at each change of state or rows. */
void operation_watch(Operation *operation, struct event *wake);
void operation_unwatch(Operation *operation, struct event *wake);

bool operation_has_ended(const Operation *operation);

bool operation_awaits_columns(const Operation *operation);

/* Whether its client should now fetch: it has ended, or has more rows than its memory holds. */
bool operation_is_ready(const Operation *operation);

/* Lends the cursor, with the next rows measured out. False if the operation has failed. */
bool operation_lend_rows(Operation *operation, guint max_rows, size_t max_bytes, Portion *portion);

/* Rows that were not read will come again. A `fault` in reading fails the operation. */
void operation_return_rows(Operation *operation, Portion *portion, const GError *fault);

/* Goes back to the first row, if those that were fetched are still kept. */
bool operation_rewind(Operation *operation, GError **error);

/* The shortest that it is given holds. */
void operation_set_timeout(Operation *operation, struct event_base *loop, int64_t seconds);

/* Stops the work, if it has not ended. */
void operation_abort(Operation *operation, const GError *error);

/* The same, as CANCELLED. With no `reason` it was its client's wish. */
void operation_cancel(Operation *operation, const char *reason);

/* Fails it, even if it has finished, and so drops its rows. */
void operation_lose_rows(Operation *operation, const GError *fault);

/* The rest is for the producer. None of it changes an operation that has ended. */

void operation_log(Operation *operation, const char *format, ...) G_GNUC_PRINTF(2, 3);
void operation_set_state(Operation *operation, OperationState state);
void operation_add_rows(Operation *operation, GBytes *packed);

/* FAILED with an error, and FINISHED with NULL, unless the spool cannot keep its rows. */
void operation_end(Operation *operation, const GError *error);
