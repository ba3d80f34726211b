/* Sessions: who is connected, and the operations that each has open. */
#pragma once

#include "base/json.h"
#include "server/core/opening.h"
#include "server/core/operation.h"
#include "server/core/seat.h"
#include "server/core/variables.h"

/* They go to the analyzer with each query. */
#define MAX_MACRO_BYTES 65536
#define MAX_SESSION_OPERATIONS 50000

typedef struct Session {
    Handle handle;
    char *user;
    char *folded_user;
    char *proxy; /* the folded name of the login, if that acts for `user`; or NULL */
    char **groups;
    char *database;
    Variables *variables; /* only session.c changes them */
    json_t *macros;       /* NULL, or as sql/macro.h has them */
    int64_t macro_bytes;  /* of their JSON */
    GQueue operations;
    struct Recap *last_closed; /* of its operations; NULL at first */
    char *last_query_id;       /* of its statements that history has; NULL at first */
    int64_t temporaries;       /* marks its temporary tables; 0 until it makes one */
    struct Sponsor *temporaries_sponsor;

    Server *server;
    int protocol;           /* the version that its client speaks */
    GSList *connections;    /* their seats */
    char *address;          /* of the last one */
    int64_t variable_bytes; /* as counted against variables_total_memory */
    GList link;
    GList orphan_link;
    int64_t open_time; /* by the wall clock */
    int64_t used_at;
    int64_t left_at;     /* when its last connection went */
    struct event *timer; /* NULL once it is closed */
    char *end_reason;
    bool was_killed;

    /* While it is being opened. */
    int pending_lookups;
    struct event *wake;
    GError *open_error;
} Session;

Sessions *sessions_new(void);

/* Closes those that are left. */
void sessions_free(Sessions *sessions);

guint sessions_count(const Sessions *sessions);

/* NULL, with an error, for a handle that is unknown, closed or not the claimant's. */
Session *sessions_find(const Sessions *sessions, const Handle *handle, Claimant claimant,
                       GError **error);
Operation *sessions_find_operation(const Sessions *sessions, const Handle *handle,
                                   Claimant claimant, GError **error);

/* A call has come for it on a connection, which needs a seat for that. */
bool session_use(Session *session, Seat *seat, GError **error);

/* The connection has gone. Its sessions stay for the disconnected_session_timeout. */
void sessions_leave(Seat *seat);

/* Those that are open, the newest first. The array borrows them. */
GPtrArray *sessions_list(const Sessions *sessions);

/* The open operations of them all. */
GList *sessions_list_operations(const Sessions *sessions);

/* Whether closed sessions still have operations. */
bool sessions_are_closing(const Sessions *sessions);

/* Applies new timeouts, and kills the sessions whose proxy users may no longer act for them. */
void sessions_review(Sessions *sessions);

/*
 * Registers a session, adds it to `seat`, and starts to look up its database. When that is in,
 * `pending_lookups` is 0 and `wake` is made active. The session is borrowed. ERR_DENIED is the
 * refusal of a proxy user.
 */
Session *session_open(Server *server, Seat *seat, const Opening *opening, char **groups,
                      GError **error);

/*
 * Also closes its operations: a few at once, and many over the loop's next turns. `reason` is what
 * their queries' history will say.
 */
void session_close(Sessions *sessions, Session *session, const char *reason);

/* The same, but its statements end as killed, none at once, and its client is told the reason. */
void session_kill(Sessions *sessions, Session *session, const char *reason);

/* What views show. It is from the handle's name and never its secret, and a double can hold it. */
int64_t session_shown_id(const Session *session);

/* As variables_set, within variables_total_memory. */
bool session_set_variable(Session *session, const char *name, const char *value, GError **error);
void session_unset_variable(Session *session, const char *name);

/* Within the same total. NULL drops it. */
bool session_set_macro(Session *session, const char *name, json_t *macro, GError **error);

Session *session_ref(Session *session);
void session_unref(Session *session);

bool session_is_admin(const Session *session, const Settings *settings);

/* Who it counts as in a quota. The name lives as long as the session. */
Holder session_holder(const Session *session);

/* `action` completes "only an administrator may ...". */
bool session_check_admin(const Session *session, const Settings *settings, const char *action,
                         GError **error);

/* The operation is borrowed. */
Operation *session_add_operation(Server *server, Session *session, GError **error);
void session_close_operation(Sessions *sessions, Operation *operation, const char *reason);
