#include "server/core/session.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "catalog/catalog.h"
#include "server/core/expiry.h"
#include "server/core/groups.h"
#include "server/core/temporaries.h"
#include "store/clerk.h"

struct Sessions {
    GHashTable *sessions;
    GHashTable *operations;
    GQueue orphans; /* those with no connection, the longest first */
};

/* The session's name and database do not change while one of these runs. */
typedef struct {
    Session *session;
    Clerk *clerk;
    char **groups;
    GError *error;
} Lookup;

Sessions *sessions_new(void)
{
    Sessions *sessions = g_new(Sessions, 1);
    *sessions = (Sessions){handle_table_new(), handle_table_new(), G_QUEUE_INIT};
    return sessions;
}

void sessions_free(Sessions *sessions)
{
    while (sessions->orphans.length)
        session_close(sessions, g_queue_peek_head(&sessions->orphans), "the server is stopping");
    g_hash_table_unref(sessions->sessions);
    g_hash_table_unref(sessions->operations);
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

static bool belongs_to(const Session *session, const char *user)
{
    return !user || g_str_equal(user, session->user) ||
           is_same_name(*user ? user : ANONYMOUS, session->user);
}

Session *sessions_find(const Sessions *sessions, const Handle *handle, const char *user,
                       GError **error)
{
    Session *session = g_hash_table_lookup(sessions->sessions, handle);
    if (session && belongs_to(session, user))
        return session;
    error_set(error, ERR_PROTOCOL,
              "Invalid SessionHandle: the session is closed, timed out or unknown");
    return NULL;
}

Operation *sessions_find_operation(const Sessions *sessions, const Handle *handle, const char *user,
                                   GError **error)
{
    Operation *operation = g_hash_table_lookup(sessions->operations, handle);
    if (operation && belongs_to(operation->session, user))
        return operation;
    error_set(error, ERR_NOT_FOUND,
              "Invalid OperationHandle: the operation is closed, timed out or unknown");
    return NULL;
}

void session_use(Session *session, GQueue *home)
{
    session->used_at = g_get_monotonic_time();
    if (g_slist_find(session->connections, home))
        return;
    if (!session->connections)
        g_queue_unlink(&session->server->sessions->orphans, &session->orphan_link);
    session->connections = g_slist_prepend(session->connections, home);
    g_queue_push_head(home, session);
}

static void leave(Session *session, GQueue *home)
{
    g_queue_remove(home, session);
    session->connections = g_slist_remove(session->connections, home);
    if (session->connections)
        return;
    session->left_at = g_get_monotonic_time();
    g_queue_push_tail_link(&session->server->sessions->orphans, &session->orphan_link);
    event_active(session->timer, 0, 0);
}

void sessions_leave(GQueue *home)
{
    while (home->length)
        leave(g_queue_peek_head(home), home);
}

static void wake_timer(void *handle G_GNUC_UNUSED, void *session, void *data G_GNUC_UNUSED)
{
    event_active(((Session *)session)->timer, 0, 0);
}

GList *sessions_list_operations(const Sessions *sessions)
{
    return g_hash_table_get_values(sessions->operations);
}

void sessions_review(const Sessions *sessions)
{
    g_hash_table_foreach(sessions->sessions, wake_timer, NULL);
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
    g_strfreev(session->groups);
    g_free(session->database);
    variables_free(session->variables);
    g_clear_error(&session->open_error);
}

void session_unref(Session *session)
{
    g_rc_box_release_full(session, session_clear);
}

static void find_groups(void *data)
{
    Lookup *lookup = data;
    lookup->groups = groups_of_user(lookup->session->user);
}

static void find_database(void *data)
{
    Lookup *lookup = data;
    Store *store = clerk_store(lookup->clerk);
    store_begin(store);
    bool exists = catalog_has_database(store, lookup->session->database);
    if (store_end(store, &lookup->error) && !exists)
        catalog_no_such_database(lookup->session->database, &lookup->error);
}

static void on_looked_up(void *data)
{
    g_autofree Lookup *lookup = data;
    Session *session = lookup->session;
    if (lookup->groups)
        session->groups = lookup->groups;
    if (lookup->error)
        session->open_error = lookup->error;
    if (--session->pending_lookups == 0 && session->wake)
        event_active(session->wake, 0, 0);
    session_unref(session);
}

static Lookup *lookup_new(const Server *server, Session *session)
{
    Lookup *lookup = g_new(Lookup, 1);
    *lookup = (Lookup){.session = session_ref(session), .clerk = server->clerk};
    session->pending_lookups++;
    return lookup;
}

static bool may_open(const Server *server, const char *user, GError **error)
{
    Sessions *sessions = server->sessions;
    /* Sessions that clients have left behind must not keep new ones out. */
    while (g_hash_table_size(sessions->sessions) >= server->settings->max_sessions &&
           sessions->orphans.length)
        session_close(sessions, g_queue_peek_head(&sessions->orphans),
                      "its client disconnected, and the server is at its max_sessions");
    if (g_hash_table_size(sessions->sessions) >= server->settings->max_sessions)
        return error_set(error, ERR_LIMIT, "The server is at its max_sessions of %" PRId64,
                         server->settings->max_sessions);
    return (strlen(user) <= MAX_USER_BYTES && g_utf8_validate(user, -1, NULL)) ||
           error_set(error, ERR_INVALID, "A user's name must be UTF-8, of at most %d bytes",
                     MAX_USER_BYTES);
}

static char *database_of(GHashTable *configuration)
{
    const char *name = g_hash_table_lookup(configuration, "use:database");
    g_autofree char *valid = g_utf8_make_valid(name && *name ? name : DEFAULT_DATABASE, -1);
    return text_fold(valid);
}

Session *session_open(Server *server, GQueue *home, const char *user, GHashTable *configuration,
                      GError **error)
{
    user = user && *user ? user : ANONYMOUS;
    g_autoptr(Variables) variables = variables_new();
    if (!may_open(server, user, error) || !variables_configure(variables, configuration, error))
        return NULL;
    Session *session = g_rc_box_new(Session);
    *session = (Session){
        .handle = handle_new(),
        .user = g_strdup(user),
        .folded_user = text_fold(user),
        .database = database_of(configuration),
        .variables = g_steal_pointer(&variables),
        .server = server,
        .orphan_link.data = session,
        .timer = evtimer_new(server->loop, on_timer, session),
    };
    g_hash_table_insert(server->sessions->sessions, &session->handle, session);
    g_queue_push_tail_link(&server->sessions->orphans, &session->orphan_link);
    session_use(session, home);
    event_active(session->timer, 0, 0);

    background_run(server->lookups, find_groups, on_looked_up, lookup_new(server, session));
    if (!g_str_equal(session->database, DEFAULT_DATABASE))
        clerk_run(server->clerk, find_database, on_looked_up, lookup_new(server, session));
    return session;
}

void session_close(Sessions *sessions, Session *session, const char *reason)
{
    if (!session->timer)
        return;
    /* Newest first, or each running query that ends would let a waiting one start in vain. */
    while (session->operations.length)
        session_close_operation(sessions, g_queue_peek_tail(&session->operations), reason);
    temporaries_end(session);
    g_hash_table_remove(sessions->sessions, &session->handle);
    while (session->connections)
        leave(session, session->connections->data);
    g_queue_unlink(&sessions->orphans, &session->orphan_link);
    g_clear_pointer(&session->timer, event_free);
    session_unref(session);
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
    Operation *operation = operation_new(&server->spool_space);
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
    g_hash_table_remove(sessions->operations, &operation->handle);
    g_queue_unlink(&g_steal_pointer(&operation->session)->operations, &operation->session_link);
    operation_unref(operation);
}
