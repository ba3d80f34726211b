#include "server/web/door.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "hs2/post.h"
#include "server/core/access.h"
#include "server/core/audit.h"
#include "server/core/auth/gate.h"
#include "server/core/auth/negotiation.h"
#include "server/core/auth/roster.h"
#include "server/core/auth/tokens.h"
#include "server/run/chore.h"

#define BEARER "Bearer "
#define MAX_WAITING 256
#define MAX_VISITS 4096
#define VISIT_GAP_US (INT64_C(600) * G_USEC_PER_SEC)

struct Door {
    Server *server;
    GQueue waiting;
    Quota places;       /* of those that wait, by address */
    GHashTable *visits; /* when each user last asked from each address */
};

/* A request on its way in. */
typedef struct {
    Door *door;
    GList link;
    Request *request;
    Needs needs;
    RequestHandler handler;
    Login *login;
    Negotiation *negotiation;
    char *principal;    /* if it logged in by Kerberos */
    const char *method; /* by which it logged in */
    struct event *wake;
    RollCall *roll_call;
    bool is_surplus; /* there is no place for it to wait */
} Entry;

Door *door_new(Server *server)
{
    Door *door = g_new(Door, 1);
    *door = (Door){server,
                   G_QUEUE_INIT,
                   {.total = MAX_WAITING},
                   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return door;
}

/* Frees the entry, and returns its request. */
static Request *leave(Entry *entry)
{
    Request *request = entry->request;
    g_queue_unlink(&entry->door->waiting, &entry->link);
    quota_add(&entry->door->places, request->address, -1);
    g_clear_pointer(&entry->login, login_free);
    g_clear_pointer(&entry->negotiation, negotiation_free);
    g_free(entry->principal);
    g_clear_pointer(&entry->roll_call, roll_call_free);
    g_clear_pointer(&entry->wake, event_free);
    g_free(entry);
    return request;
}

void door_free(Door *door)
{
    while (door->waiting.length)
        request_say(leave(g_queue_peek_head(&door->waiting)), HTTP_SERVUNAVAIL,
                    "The server is stopping");
    g_hash_table_unref(door->visits);
    quota_clear(&door->places);
    g_free(door);
}

void door_challenge(Request *request, const char *text)
{
    for (const char *const *each = post_challenges(login_schemes(request->server)); *each; each++)
        request_add_header(request, "WWW-Authenticate", *each);
    request_say(request, HTTP_UNAUTHORIZED, text);
}

/* A page asks every second, so only the start of a visit goes to the audit log. */
static void note_visit(const Entry *entry)
{
    Door *door = entry->door;
    const Request *request = entry->request;
    char *key = g_strjoin(" ", request->address, request->user, NULL);
    int64_t now = g_get_monotonic_time();
    const int64_t *seen_at = g_hash_table_lookup(door->visits, key);
    if (!seen_at || now - *seen_at > VISIT_GAP_US) {
        if (g_hash_table_size(door->visits) >= MAX_VISITS)
            g_hash_table_remove_all(door->visits);
        g_autofree char *detail = audit_login_detail(entry->method, "http_port", entry->principal);
        audit_record(door->server, request->user, "LOGIN", request->address, detail);
    }
    g_hash_table_insert(door->visits, key, g_memdup2(&now, sizeof now));
}

/* `groups` may be NULL if it needs only a user. */
static void let_in(Entry *entry, char **groups)
{
    Request *request = entry->request;
    note_visit(entry);
    if (entry->needs != NEEDS_USER)
        request->viewer = access_viewer(&(Session){.user = request->user, .groups = groups},
                                        request->server->settings);
    Identity identity;
    identity_init(&identity, request->user, groups, NULL, NULL);
    /* Metrics and the status page are part of the way out of an incident. */
    request->sponsor =
        chore_sponsor(request->server, &identity,
                      entry->needs == NEEDS_ENGINE ? ALLOWANCE_NONE : ALLOWANCE_SMALL);
    identity_clear(&identity);
    RequestHandler handler = entry->handler;
    handler(leave(entry));
}

/* Only a request that has to wait needs a place, so a line of them keeps no other out. */
static void make_wait(Entry *entry)
{
    if (entry->is_surplus)
        request_say(leave(entry), HTTP_SERVUNAVAIL, "Too many requests are waiting to log in");
}

static void on_groups(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    Entry *entry = data;
    const Request *request = entry->request;
    g_autoptr(GError) error = NULL;
    char **groups = roll_call_groups(entry->roll_call, &error);
    if (groups) {
        let_in(entry, groups);
        return;
    }
    audit_record(request->server, request->user, "LOGIN_FAILED", request->address, error->message);
    request_say(leave(entry), error_code(error) == ERR_TIMEOUT ? HTTP_SERVUNAVAIL : HTTP_FORBIDDEN,
                error->message);
}

static void accept_as(Entry *entry, const char *user)
{
    Server *server = entry->door->server;
    entry->request->user = text_fold(user);
    if (entry->needs == NEEDS_USER) {
        let_in(entry, roster_recall(server->roster, user));
        return;
    }
    g_clear_pointer(&entry->wake, event_free);
    entry->wake = evtimer_new(server->loop, on_groups, entry);
    entry->roll_call = roster_ask(server->roster, user, GROUPS_FOR_REQUEST, entry->wake);
    if (roll_call_is_pending(entry->roll_call))
        make_wait(entry);
    else
        on_groups(-1, 0, entry);
}

static void refuse(Entry *entry, const GError *error)
{
    if (error_code(error) == ERR_LIMIT)
        request_say(leave(entry), HTTP_TOO_MANY_REQUESTS, error->message);
    else if (error_code(error) == ERR_TIMEOUT)
        request_say(leave(entry), HTTP_SERVUNAVAIL, error->message);
    else
        door_challenge(leave(entry), error->message);
}

static void on_checked(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    Entry *entry = data;
    g_autoptr(GError) error = NULL;
    const char *account = login_account(entry->login, &error);
    entry->method = login_method(entry->login);
    if (account)
        accept_as(entry, account);
    else
        refuse(entry, error);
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
        door_challenge(leave(entry), post_demand(login_schemes(server)));
    } else {
        Credentials credentials = {user, password, entry->request->address, .is_repeated = true};
        entry->wake = evtimer_new(server->loop, on_checked, entry);
        entry->login = gate_check(server->gate, &credentials, entry->wake);
        if (login_is_pending(entry->login))
            make_wait(entry);
        else
            on_checked(-1, 0, entry);
    }
}

static void add_header(void *request, const char *name, const char *value)
{
    request_add_header(request, name, value);
}

static void on_negotiated(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    Entry *entry = data;
    g_autoptr(GError) error = NULL;
    const Proof *proof = negotiation_proof(entry->negotiation, &error);
    if (!proof) {
        refuse(entry, error);
        return;
    }
    entry->method = "kerberos";
    entry->principal = g_strdup(proof->principal);
    entry->request->is_named = true;
    negotiation_add_headers(entry->negotiation, add_header, entry->request);
    g_autofree char *user = g_strdup(proof->user);
    g_clear_pointer(&entry->negotiation, negotiation_free);
    accept_as(entry, user);
}

/* False if the request has neither a Kerberos token nor a cookie that stands for one. */
static bool negotiate(Entry *entry, GBytes *token)
{
    Server *server = entry->door->server;
    if (!server->negotiator)
        return false;
    const char *cookies =
        evhttp_find_header(evhttp_request_get_input_headers(entry->request->http), "Cookie");
    entry->wake = evtimer_new(server->loop, on_negotiated, entry);
    entry->negotiation = negotiation_over_http(server->negotiator, token, cookies,
                                               entry->request->address, entry->wake);
    if (!entry->negotiation) {
        g_clear_pointer(&entry->wake, event_free);
        return false;
    }
    if (negotiation_is_pending(entry->negotiation))
        make_wait(entry);
    else
        on_negotiated(-1, 0, entry);
    return true;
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

/* A gateway that was not told would show each of its users what its own account may see. */
static bool asks_to_act(const Request *request)
{
    const char *query = evhttp_uri_get_query(evhttp_request_get_evhttp_uri(request->http));
    Post post = {0};
    bool asks = query && (!post_read_do_as(&post, query) || post.do_as);
    g_free(post.do_as);
    return asks;
}

void door_admit(Door *door, Request *request, Needs needs, RequestHandler handler)
{
    if (needs == NEEDS_NOTHING) {
        handler(request);
        return;
    }
    door->places.reserved_percent = door->server->settings->reserved_percent;
    bool is_surplus =
        quota_judge(&door->places, (Holder){request->address, false}, 1) != QUOTA_ALLOWED;
    if (asks_to_act(request)) {
        request_say(request, HTTP_FORBIDDEN, "doAs serves only SQL sessions; log in as that user");
        return;
    }
    const char *authorization =
        evhttp_find_header(evhttp_request_get_input_headers(request->http), "Authorization");
    Post post = {.schemes = login_schemes(door->server)};
    const char *token = needs == NEEDS_ENGINE ? token_in(authorization) : NULL;
    if (authorization && !token && !post_read_credentials(&post, authorization)) {
        door_challenge(request, post.fault);
        return;
    }
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){door,
                     {.data = entry},
                     request,
                     needs,
                     .handler = handler,
                     .method = "none",
                     .is_surplus = is_surplus};
    g_queue_push_tail_link(&door->waiting, &entry->link);
    quota_add(&door->places, request->address, 1);
    if (token)
        check_token(entry, token);
    else if (post.user || !negotiate(entry, post.token))
        check(entry, post.user, post.password);
    g_bytes_unref(post.token);
    g_free(post.user);
    g_free(post.password);
}
