#include "server/web/door.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "hs2/post.h"
#include "server/core/access.h"
#include "server/core/audit.h"
#include "server/core/auth/gate.h"
#include "server/core/auth/tokens.h"
#include "server/core/groups.h"
#include "server/run/chore.h"

#define BEARER "Bearer "
#define MAX_WAITING 256
#define MAX_VISITS 4096
#define VISIT_GAP_US (INT64_C(600) * G_USEC_PER_SEC)
#define GROUPS_KEPT_US (INT64_C(60) * G_USEC_PER_SEC)

/* One user's requests from one address. It stands in for a session, which HTTP lacks. */
typedef struct {
    int64_t seen_at;
    char **groups; /* or NULL */
    int64_t groups_at;
} Visit;

struct Door {
    Server *server;
    GQueue waiting;
    Quota places; /* of those that wait, by address */
    GHashTable *visits;
};

/* A request on its way in. */
typedef struct {
    Door *door; /* NULL if that was freed during the look-up */
    GList link;
    Request *request;
    Needs needs;
    RequestHandler handler;
    Login *login;
    const char *method; /* by which it logged in */
    struct event *wake;
    char *user; /* this and the next are the look-up's */
    char **groups;
} Entry;

static void visit_free(void *data)
{
    Visit *visit = data;
    g_strfreev(visit->groups);
    g_free(visit);
}

Door *door_new(Server *server)
{
    Door *door = g_new(Door, 1);
    *door = (Door){server,
                   G_QUEUE_INIT,
                   {.total = MAX_WAITING},
                   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, visit_free)};
    return door;
}

/* Frees the entry, and returns its request. */
static Request *leave(Entry *entry)
{
    Request *request = entry->request;
    if (entry->door) {
        g_queue_unlink(&entry->door->waiting, &entry->link);
        quota_add(&entry->door->places, request->address, -1);
    }
    g_clear_pointer(&entry->login, login_free);
    g_clear_pointer(&entry->wake, event_free);
    g_strfreev(entry->groups);
    g_free(entry->user);
    g_free(entry);
    return request;
}

void door_free(Door *door)
{
    for (GList *link; (link = g_queue_pop_head_link(&door->waiting));) {
        Entry *entry = link->data;
        entry->door = NULL;
        request_say(entry->request, HTTP_SERVUNAVAIL, "The server is stopping");
        if (!entry->user)
            leave(entry);
    }
    g_hash_table_unref(door->visits);
    quota_clear(&door->places);
    g_free(door);
}

void door_challenge(Request *request, const char *text)
{
    request_add_header(request, "WWW-Authenticate", "Basic realm=\"Penstock\", charset=\"UTF-8\"");
    request_say(request, HTTP_UNAUTHORIZED, text);
}

/* A page asks every second, so only the start of a visit goes to the audit log. */
static Visit *visit_of(const Entry *entry)
{
    Door *door = entry->door;
    const Request *request = entry->request;
    g_autofree char *key = g_strjoin(" ", request->address, request->user, NULL);
    int64_t now = g_get_monotonic_time();
    Visit *visit = g_hash_table_lookup(door->visits, key);
    if (!visit || now - visit->seen_at > VISIT_GAP_US) {
        if (g_hash_table_size(door->visits) >= MAX_VISITS)
            g_hash_table_remove_all(door->visits);
        visit = g_new0(Visit, 1);
        g_hash_table_insert(door->visits, g_steal_pointer(&key), visit);
        g_autofree char *detail = g_strdup_printf("authentication=%s, http_port", entry->method);
        audit_record(door->server, request->user, "LOGIN", request->address, detail);
    }
    visit->seen_at = now;
    return visit;
}

static void let_in(Entry *entry, const Visit *visit)
{
    Request *request = entry->request;
    if (entry->needs != NEEDS_USER)
        request->viewer = access_viewer(&(Session){.user = request->user, .groups = visit->groups},
                                        request->server->settings);
    Identity identity;
    identity_init(&identity, request->user, visit->groups, NULL, NULL);
    /* Metrics and the status page are part of the way out of an incident. */
    request->sponsor =
        chore_sponsor(request->server, &identity,
                      entry->needs == NEEDS_ENGINE ? ALLOWANCE_NONE : ALLOWANCE_SMALL);
    identity_clear(&identity);
    RequestHandler handler = entry->handler;
    handler(leave(entry));
}

static void find_groups(void *data)
{
    Entry *entry = data;
    entry->groups = groups_of_user(entry->user);
}

static void on_groups(void *data)
{
    Entry *entry = data;
    if (!entry->door) {
        leave(entry);
        return;
    }
    Visit *visit = visit_of(entry);
    g_strfreev(visit->groups);
    visit->groups = g_steal_pointer(&entry->groups);
    visit->groups_at = visit->seen_at;
    let_in(entry, visit);
}

static void accept_as(Entry *entry, const char *user)
{
    entry->request->user = text_fold(user);
    const Visit *visit = visit_of(entry);
    bool knows_groups = visit->groups && visit->seen_at - visit->groups_at < GROUPS_KEPT_US;
    if (entry->needs == NEEDS_USER || knows_groups) {
        let_in(entry, visit);
        return;
    }
    entry->user = g_strdup(user);
    background_run(entry->door->server->lookups, find_groups, on_groups, entry);
}

static void on_checked(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    Entry *entry = data;
    g_autoptr(GError) error = NULL;
    const char *account = login_account(entry->login, &error);
    entry->method = login_method(entry->login);
    if (account)
        accept_as(entry, account);
    else if (error_code(error) == ERR_LIMIT)
        request_say(leave(entry), HTTP_TOO_MANY_REQUESTS, error->message);
    else
        door_challenge(leave(entry), error->message);
}

static void check(Entry *entry, const char *user, const char *password)
{
    Server *server = entry->door->server;
    entry->request->is_named = user && *user;
    if (!server->gate && user && strlen(user) > MAX_USER_BYTES) {
        request_say(leave(entry), HTTP_BADREQUEST, "The user's name is too long");
    } else if (!server->gate) {
        accept_as(entry, entry->request->is_named ? user : ANONYMOUS);
    } else if (!user) {
        /* Browsers wait to be asked, so this is no failure. */
        door_challenge(leave(entry), "A user and password are needed");
    } else {
        Credentials credentials = {user, password, entry->request->address, .is_repeated = true};
        entry->wake = evtimer_new(server->loop, on_checked, entry);
        entry->login = gate_check(server->gate, &credentials, entry->wake);
        if (!login_is_pending(entry->login))
            event_active(entry->wake, 0, 0);
    }
}

static void check_token(Entry *entry, const char *token)
{
    Server *server = entry->door->server;
    if (server->gate) {
        entry->login = gate_check_token(server->gate, token, entry->request->address);
        on_checked(-1, 0, entry);
        return;
    }
    /* With authentication = none a token only names its user, if there are any to name. */
    const char *user = server->tokens ? tokens_find_user(server->tokens, token) : ANONYMOUS;
    if (user)
        accept_as(entry, user);
    else
        door_challenge(leave(entry), "Login failed: unknown token");
}

/* NULL if the header, which may be NULL, holds none. */
static const char *token_in(const char *authorization)
{
    if (!authorization || g_ascii_strncasecmp(authorization, BEARER, strlen(BEARER)) != 0)
        return NULL;
    const char *token = authorization + strlen(BEARER);
    return token + strspn(token, " ");
}

void door_admit(Door *door, Request *request, Needs needs, RequestHandler handler)
{
    if (needs == NEEDS_NOTHING) {
        handler(request);
        return;
    }
    door->places.reserved_percent = door->server->settings->reserved_percent;
    if (quota_judge(&door->places, (Holder){request->address, false}, 1) != QUOTA_ALLOWED) {
        request_say(request, HTTP_SERVUNAVAIL, "Too many requests are waiting to log in");
        return;
    }
    const char *authorization =
        evhttp_find_header(evhttp_request_get_input_headers(request->http), "Authorization");
    Post post = {0};
    const char *token = needs == NEEDS_ENGINE ? token_in(authorization) : NULL;
    if (authorization && !token && !post_read_credentials(&post, authorization)) {
        door_challenge(request, post.fault);
        return;
    }
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){door, {.data = entry}, request, needs, .handler = handler, .method = "none"};
    g_queue_push_tail_link(&door->waiting, &entry->link);
    quota_add(&door->places, request->address, 1);
    if (token)
        check_token(entry, token);
    else
        check(entry, post.user, post.password);
    g_free(post.user);
    g_free(post.password);
}
