#include "server/core/session.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "catalog/catalog.h"
#include "server/core/audit.h"
#include "server/core/expiry.h"
#include "server/core/proxy.h"
#include "server/core/recap.h"
#include "server/core/temporaries.h"
#include "server/core/tombstones.h"
#include "server/core/tuning.h"
#include "store/clerk.h"

#define SESSION_ID_BYTES 6
#define CLOSES_PER_TURN 64

struct Sessions {
    GHashTable *sessions;
    GHashTable *operations;
    GQueue orphans; /* those with no connection, the longest first */
    GQueue all;     /* the newest first */
    Tombstones *killed;
    GQueue closing;       /* closed ones that still have operations */
    struct event *closer; /* NULL until it is needed */
};

/* The session's name and database do not change while one of these runs. */
typedef struct {
    Session *session;
    Clerk *clerk;
    GError *error;
} Lookup;

/* Newest first, or each running query that ends would let a waiting one start in vain. */
static void close_newest_operation(Sessions *sessions, const Session *session)
{
    g_autoptr(Operation) operation = operation_ref(session->operations.tail->data);
    if (session->was_killed)
        tombstones_add(sessions->killed, &operation->handle, session->end_reason);
    if (session->was_killed && !operation_has_ended(operation)) {
        g_autoptr(GError) error = NULL;
        error_set(&error, ERR_KILLED, "Query killed: %s", session->end_reason);
        operation_abort(operation, error);
    }
    session_close_operation(sessions, operation, session->end_reason);
}

static void finish_closing(Session *session)
{
    temporaries_end(session);
    session_unref(session);
}

static void close_some(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    Sessions *sessions = data;
    for (int i = 0; i < CLOSES_PER_TURN && sessions->closing.length; i++) {
        const Session *session = g_queue_peek_head(&sessions->closing);
        if (session->operations.length)
            close_newest_operation(sessions, session);
        else
            finish_closing(g_queue_pop_head(&sessions->closing));
    }
    if (sessions->closing.length)
        evtimer_add(sessions->closer, &(struct timeval){0});
}

bool sessions_are_closing(const Sessions *sessions)
{
    return sessions->closing.length > 0;
}

Sessions *sessions_new(void)
{
    Sessions *sessions = g_new(Sessions, 1);
    *sessions = (Sessions){handle_table_new(), handle_table_new(), .killed = tombstones_new()};
    return sessions;
}

void sessions_free(Sessions *sessions)
{
    while (sessions->orphans.length)
        session_close(sessions, g_queue_peek_head(&sessions->orphans), "the server is stopping");
    while (sessions->closing.length)
        close_some(-1, 0, sessions);
    g_clear_pointer(&sessions->closer, event_free);
    g_hash_table_unref(sessions->sessions);
    g_hash_table_unref(sessions->operations);
    tombstones_free(sessions->killed);
    g_free(sessions);
}

guint sessions_count(const Sessions *sessions)
{
    return g_hash_table_size(sessions->sessions);
}

static bool is_same_name(const char *a, const char *b)
{
    g_autofree char *folded_a = text_fold(a);
    g_autofree char *folded_b = text_fold(b);
    return g_str_equal(folded_a, folded_b);
}

static bool is_named(const char *claim, const char *name)
{
    return !claim || g_str_equal(claim, name) || is_same_name(*claim ? claim : ANONYMOUS, name);
}

/* A gateway has one login for all its users, whom only `do_as` tells apart. */
static bool belongs_to(const Session *session, Claimant claimant)
{
    return is_named(claimant.login, session->proxy ? session->proxy : session->user) &&
           is_named(claimant.do_as, session->user);
}

Session *sessions_find(const Sessions *sessions, const Handle *handle, Claimant claimant,
                       GError **error)
{
    Session *session = g_hash_table_lookup(sessions->sessions, handle);
    if (session && belongs_to(session, claimant))
        return session;
    const char *reason = tombstones_find(sessions->killed, handle);
    error_set(error, ERR_PROTOCOL, "Invalid SessionHandle: %s",
              reason ? reason : "the session is closed, timed out or unknown");
    return NULL;
}

Operation *sessions_find_operation(const Sessions *sessions, const Handle *handle,
                                   Claimant claimant, GError **error)
{
    Operation *operation = g_hash_table_lookup(sessions->operations, handle);
    const Session *session =
        operation && belongs_to(operation->session, claimant) ? operation->session : NULL;
    if (session && session->timer)
        return operation;
    const char *reason = tombstones_find(sessions->killed, session ? &session->handle : handle);
    error_set(error, ERR_NOT_FOUND, "Invalid OperationHandle: %s",
              reason ? reason : "the operation is closed, timed out or unknown");
    return NULL;
}

static void join(Session *session, Seat *seat)
{
    session->used_at = g_get_monotonic_time();
    if (g_slist_find(session->connections, seat))
        return;
    if (!session->connections)
        g_queue_unlink(&session->server->sessions->orphans, &session->orphan_link);
    session->connections = g_slist_prepend(session->connections, seat);
    g_queue_push_head(&seat->sessions, session);
    g_free(session->address);
    session->address = g_strdup(seat->address);
}

bool session_use(Session *session, Seat *seat, GError **error)
{
    if (!seat->user && !seat_take(seat, session_holder(session), error))
        return false;
    join(session, seat);
    return true;
}

static void leave(Session *session, Seat *seat)
{
    g_queue_remove(&seat->sessions, session);
    if (!seat->sessions.length)
        seat_give_up(seat);
    session->connections = g_slist_remove(session->connections, seat);
    if (session->connections)
        return;
    session->left_at = g_get_monotonic_time();
    g_queue_push_tail_link(&session->server->sessions->orphans, &session->orphan_link);
    event_active(session->timer, 0, 0);
}

void sessions_leave(Seat *seat)
{
    while (seat->sessions.length)
        leave(g_queue_peek_head(&seat->sessions), seat);
}

GPtrArray *sessions_list(const Sessions *sessions)
{
    GPtrArray *open = g_ptr_array_new();
    for (const GList *link = sessions->all.head; link; link = link->next)
        if (!((Session *)link->data)->pending_lookups)
            g_ptr_array_add(open, link->data);
    return open;
}

GList *sessions_list_operations(const Sessions *sessions)
{
    return g_hash_table_get_values(sessions->operations);
}

static bool check_proxy(const Session *session, GError **error)
{
    const Settings *settings = session->server->settings;
    return !session->proxy ||
           proxy_check(settings, session->proxy, session->folded_user, session->groups,
                       session_is_admin(session, settings), error);
}

void sessions_review(Sessions *sessions)
{
    for (const GList *link = sessions->all.head; link;) {
        Session *session = link->data;
        g_autoptr(GError) refusal = NULL;
        link = link->next;
        if (check_proxy(session, &refusal)) {
            event_active(session->timer, 0, 0);
            continue;
        }
        audit_session(session, "DENIED", NULL, refusal->message);
        session_kill(sessions, session, refusal->message);
    }
}

static void on_timer(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *session)
{
    expiry_review(session);
}

Session *session_ref(Session *session)
{
    return g_rc_box_acquire(session);
}

static void session_clear(void *data)
{
    Session *session = data;
    g_free(session->user);
    g_free(session->folded_user);
    g_free(session->proxy);
    g_free(session->address);
    g_strfreev(session->groups);
    g_free(session->end_reason);
    g_free(session->database);
    g_free(session->last_query_id);
    g_clear_pointer(&session->last_closed, recap_unref);
    json_decref(session->macros);
    variables_discard(session->variables, session->server->disk);
    g_clear_error(&session->open_error);
}

void session_unref(Session *session)
{
    g_rc_box_release_full(session, session_clear);
}

static bool check_database(void *data, Store *store, GError **error)
{
    const char *name = ((const Session *)data)->database;
    bool exists = catalog_has_database(store, name);
    /* If the metastore is slow to tell, the session's first statement will. */
    return exists || !catalog_glance_at_metastore(name, &exists) || exists ||
           catalog_no_such_database(name, error);
}

static void find_database(void *data)
{
    Lookup *lookup = data;
    clerk_read(lookup->clerk, check_database, lookup->session, &lookup->error);
}

static void take_seat(Session *session)
{
    seat_take(session->connections->data, session_holder(session), &session->open_error);
}

static void on_looked_up(void *data)
{
    g_autofree Lookup *lookup = data;
    Session *session = lookup->session;
    if (lookup->error)
        session->open_error = lookup->error;
    if (--session->pending_lookups == 0) {
        if (!session->wake || !session->connections)
            session_close(session->server->sessions, session, "its client disconnected");
        else if (!session->open_error)
            take_seat(session);
        if (session->wake)
            event_active(session->wake, 0, 0);
    }
    session_unref(session);
}

static Lookup *lookup_new(const Server *server, Session *session)
{
    Lookup *lookup = g_new(Lookup, 1);
    *lookup = (Lookup){.session = session_ref(session), .clerk = server->clerk};
    session->pending_lookups++;
    return lookup;
}

static bool is_at_own_limit(const Server *server, const char *user)
{
    int64_t limit = server->settings->max_sessions_per_user;
    return limit && quota_held(&server->quotas.sessions, user) >= limit;
}

/* The oldest of the user's own orphans, or else of anyone's, if their going would be of use. */
static Session *orphan_in_the_way(const Server *server, const char *user)
{
    GQueue *orphans = &server->sessions->orphans;
    Holder holder = {user, false};
    Quota quota = server->quotas.sessions;
    if (!is_at_own_limit(server, user) && quota_judge(&quota, holder, 1) == QUOTA_ALLOWED)
        return NULL;
    for (const GList *link = orphans->head; link; link = link->next)
        if (g_str_equal(((Session *)link->data)->folded_user, user))
            return link->data;
    quota.used -= orphans->length;
    return !is_at_own_limit(server, user) && quota_judge(&quota, holder, 1) == QUOTA_ALLOWED
               ? g_queue_peek_head(orphans)
               : NULL;
}

static bool count_in(Server *server, Holder holder, int64_t variable_bytes, GError **error)
{
    const char *user = holder.name;
    /* Sessions that clients have left behind must not keep new ones out. */
    for (Session *orphan; (orphan = orphan_in_the_way(server, user));)
        session_close(server->sessions, orphan,
                      "its client disconnected, and the server is at its max_sessions");
    if (is_at_own_limit(server, user))
        return error_set(error, ERR_LIMIT, "User %s is at the max_sessions_per_user of %" PRId64,
                         user, server->settings->max_sessions_per_user);
    if (!quota_take(&server->quotas.sessions, holder, 1, error))
        return false;
    if (!variable_bytes || quota_take(&server->quotas.variables, holder, variable_bytes, error))
        return true;
    quota_add(&server->quotas.sessions, user, -1);
    return false;
}

Session *session_open(Server *server, Seat *seat, const Opening *opening, char **groups,
                      GError **error)
{
    g_autofree char *folded_user = text_fold(opening->user);
    const Session applicant = {.user = opening->user,
                               .folded_user = folded_user,
                               .proxy = opening->proxy,
                               .groups = groups,
                               .server = server};
    int64_t variable_bytes = variables_memory(opening->variables);
    if (!check_proxy(&applicant, error) ||
        !count_in(server, session_holder(&applicant), variable_bytes, error))
        return NULL;
    Session *session = g_rc_box_new(Session);
    *session = (Session){
        .handle = handle_new(),
        .user = g_strdup(opening->user),
        .folded_user = g_steal_pointer(&folded_user),
        .proxy = g_strdup(opening->proxy),
        .groups = g_strdupv(groups),
        .database = g_strdup(opening->database),
        .variables = variables_copy(opening->variables),
        .server = server,
        .variable_bytes = variable_bytes,
        .link.data = session,
        .open_time = g_get_real_time(),
        .orphan_link.data = session,
        .timer = evtimer_new(server->loop, on_timer, session),
    };
    g_hash_table_insert(server->sessions->sessions, &session->handle, session);
    g_queue_push_tail_link(&server->sessions->orphans, &session->orphan_link);
    g_queue_push_head_link(&server->sessions->all, &session->link);
    join(session, seat);
    event_active(session->timer, 0, 0);

    if (g_str_equal(session->database, DEFAULT_DATABASE))
        take_seat(session);
    else
        background_run(server->lookups, find_database, on_looked_up, lookup_new(server, session));
    return session;
}

void session_close(Sessions *sessions, Session *session, const char *reason)
{
    if (!session->timer)
        return;
    session->end_reason = g_strdup(reason);
    g_hash_table_remove(sessions->sessions, &session->handle);
    while (session->connections)
        leave(session, session->connections->data);
    g_queue_unlink(&sessions->orphans, &session->orphan_link);
    g_queue_unlink(&sessions->all, &session->link);
    Quotas *quotas = &session->server->quotas;
    quota_add(&quotas->sessions, session->folded_user, -1);
    quota_add(&quotas->variables, session->folded_user, -session->variable_bytes);
    g_clear_pointer(&session->timer, event_free);
    if (session->was_killed || session->operations.length > CLOSES_PER_TURN) {
        g_queue_push_tail(&sessions->closing, session);
        if (!sessions->closer)
            sessions->closer = evtimer_new(session->server->loop, close_some, sessions);
        evtimer_add(sessions->closer, &(struct timeval){0});
        return;
    }
    while (session->operations.length)
        close_newest_operation(sessions, session);
    finish_closing(session);
}

void session_kill(Sessions *sessions, Session *session, const char *reason)
{
    session->was_killed = true;
    tombstones_add(sessions->killed, &session->handle, reason);
    session_close(sessions, session, reason);
}

int64_t session_shown_id(const Session *session)
{
    int64_t id = 0;
    for (int i = 0; i < SESSION_ID_BYTES; i++)
        id = id << 8 | session->handle.guid[i];
    return id;
}

/* A statement may still change them after its session has closed and given them back. */
static bool count_variables(Session *session, GError **error)
{
    if (!session->timer)
        return true;
    Quota *quota = &session->server->quotas.variables;
    int64_t growth =
        variables_memory(session->variables) + session->macro_bytes - session->variable_bytes;
    if (growth <= 0)
        quota_add(quota, session->folded_user, growth);
    else if (!quota_take(quota, session_holder(session), growth, error))
        return false;
    session->variable_bytes += growth;
    return true;
}

bool session_set_variable(Session *session, const char *name, const char *value, GError **error)
{
    g_autofree char *old = g_strdup(variables_get(session->variables, name));
    if (!variables_set(session->variables, name, value, error))
        return false;
    if (session->timer && g_str_equal(name, IDLE_SESSION_SETTING))
        event_active(session->timer, 0, 0);
    if (count_variables(session, error))
        return true;
    if (old)
        variables_set(session->variables, name, old, NULL);
    else
        variables_unset(session->variables, name);
    return false;
}

void session_unset_variable(Session *session, const char *name)
{
    variables_unset(session->variables, name);
    count_variables(session, NULL);
}

bool session_set_macro(Session *session, const char *name, json_t *macro, GError **error)
{
    g_autoptr(json_t) macros = session->macros ? json_copy(session->macros) : json_object();
    if (macro)
        json_object_set(macros, name, macro);
    else
        json_object_del(macros, name);
    int64_t before = session->macro_bytes;
    int64_t bytes = (int64_t)json_dumpb(macros, NULL, 0, JSON_COMPACT);
    if (bytes > MAX_MACRO_BYTES)
        return error_set(error, ERR_LIMIT, "A session's macros may take at most %d bytes",
                         MAX_MACRO_BYTES);
    session->macro_bytes = bytes;
    if (!count_variables(session, error)) {
        session->macro_bytes = before;
        return false;
    }
    json_decref(session->macros);
    session->macros = json_object_size(macros) ? g_steal_pointer(&macros) : NULL;
    return true;
}

bool session_is_admin(const Session *session, const Settings *settings)
{
    for (char **admin = settings->admins; *admin; admin++) {
        if (is_same_name(*admin, session->user))
            return true;
        for (char **group = session->groups; *group; group++)
            if (is_same_name(*admin, *group))
                return true;
    }
    return !*settings->admins;
}

Holder session_holder(const Session *session)
{
    const Settings *settings = session->server->settings;
    return (Holder){session->folded_user, *settings->admins && session_is_admin(session, settings)};
}

bool session_check_admin(const Session *session, const Settings *settings, const char *action,
                         GError **error)
{
    return session_is_admin(session, settings) ||
           error_set(error, ERR_DENIED,
                     "Permission denied: only an administrator may %s, and %s is not in the "
                     "server's admins",
                     action, session->user);
}

Operation *session_add_operation(Server *server, Session *session, GError **error)
{
    if (session->operations.length >= MAX_SESSION_OPERATIONS) {
        error_set(error, ERR_LIMIT, "A session may have at most %d open operations",
                  MAX_SESSION_OPERATIONS);
        return NULL;
    }
    Holder holder = session_holder(session);
    g_autoptr(Operation) made = operation_new(server, holder, error);
    if (!made || !quota_take(&server->quotas.operations, holder, 1, error))
        return NULL;
    Operation *operation = g_steal_pointer(&made);
    operation->session = session;
    g_queue_push_tail_link(&session->operations, &operation->session_link);
    g_hash_table_insert(server->sessions->operations, &operation->handle, operation);
    return operation;
}

void session_close_operation(Sessions *sessions, Operation *operation, const char *reason)
{
    if (!operation->session)
        return;
    if (!operation_has_ended(operation))
        operation_cancel(operation, reason);
    g_clear_pointer(&operation->session->last_closed, recap_unref);
    operation->session->last_closed = recap_new(operation);
    g_hash_table_remove(sessions->operations, &operation->handle);
    quota_add(&operation->session->server->quotas.operations, operation->holder.name, -1);
    g_queue_unlink(&g_steal_pointer(&operation->session)->operations, &operation->session_link);
    operation_unref(operation);
}
