#include "server/core/auth/gate.h"

#include <string.h>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "server/core/audit.h"
#include "server/core/auth/pam.h"
#include "server/core/auth/throttle.h"
#include "server/core/auth/tokens.h"
#include "server/core/handle.h"

#define THREADS 4
#define MAX_NAME_BYTES 256
#define MAX_PASSWORD_BYTES 4096
#define TOKEN_HOLDER "(token)" /* the name under which unknown tokens are counted */
#define MAX_REMEMBERED 16384
#define REMEMBER_US (INT64_C(60) * G_USEC_PER_SEC)

typedef enum { LOGIN_WAITING, LOGIN_RUNNING, LOGIN_PASSED, LOGIN_FAILED, LOGIN_THROTTLED } Stage;

struct Gate {
    Server *server;
    Background *threads;
    int running;
    GQueue waiting; /* here and not with the threads, so that a burst meets the throttle too */
    Throttle *throttle;
    Passwords *passwords;
    Handle key;             /* random, for the digests */
    GHashTable *remembered; /* the digests of credentials that have passed */
    int64_t forget_at;
    unsigned configuration;
};

struct Login {
    Gate *gate;
    GList link;
    Stage stage;
    struct event *wake; /* NULL once nobody wants the answer */
    char *user;
    char *password; /* NULL if the credentials cannot be anyone's */
    char *address;
    char *digest;
    bool by_token;
    const char *method; /* that which passed it */

    /* For the thread, as a reload replaces the originals. */
    Passwords *passwords;
    char *service;
    unsigned configuration;
};

Gate *gate_new(Server *server)
{
    Gate *gate = g_new(Gate, 1);
    *gate = (Gate){
        .server = server,
        .threads = background_new(server->loop, THREADS),
        .throttle = throttle_new(),
        .key = handle_new(),
        .remembered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    return gate;
}

void gate_free(Gate *gate)
{
    background_free(gate->threads);
    throttle_free(gate->throttle);
    g_clear_pointer(&gate->passwords, passwords_unref);
    g_hash_table_unref(gate->remembered);
    g_free(gate);
}

void gate_configure(Gate *gate, Passwords *passwords)
{
    g_clear_pointer(&gate->passwords, passwords_unref);
    gate->passwords = passwords ? passwords_ref(passwords) : NULL;
    g_hash_table_remove_all(gate->remembered);
    gate->configuration++;
}

static char *digest_of(const Gate *gate, const char *user, const char *password)
{
    g_autoptr(GHmac) hmac = g_hmac_new(G_CHECKSUM_SHA256, gate->key.secret, HANDLE_BYTES);
    g_hmac_update(hmac, (const guchar *)user, (gssize)strlen(user) + 1);
    g_hmac_update(hmac, (const guchar *)password, -1);
    return g_strdup(g_hmac_get_string(hmac));
}

static bool is_remembered(Gate *gate, Login *login)
{
    int64_t now = g_get_monotonic_time();
    if (now >= gate->forget_at || g_hash_table_size(gate->remembered) >= MAX_REMEMBERED) {
        g_hash_table_remove_all(gate->remembered);
        gate->forget_at = now + REMEMBER_US;
    }
    return login->digest && (login->method = g_hash_table_lookup(gate->remembered, login->digest));
}

static void record_failure(const Login *login, const char *cause)
{
    log_warning("The login of %s from %s failed: %s", login->user, login->address, cause);
    audit_record(login->gate->server, login->user, "LOGIN_FAILED", login->address, cause);
}

static const char *cause_of_failure(const Login *login)
{
    return login->by_token ? "unknown token" : "wrong user or password";
}

static void fail(Login *login)
{
    login->stage = LOGIN_FAILED;
    throttle_count_failure(login->gate->throttle, login->address, login->user);
    record_failure(login, cause_of_failure(login));
}

static bool is_throttled(Gate *gate, const Login *login)
{
    ThrottleState state =
        throttle_ask(gate->throttle, gate->server->settings, login->address, login->user);
    if (state == THROTTLE_JUST_SHUT)
        record_failure(login, "over max_login_failures; further refusals are not recorded");
    return state != THROTTLE_OPEN;
}

/* The throttle comes first, or remembered passwords could be guessed without limit. */
static bool settle_at_once(Gate *gate, Login *login)
{
    if (is_throttled(gate, login))
        login->stage = LOGIN_THROTTLED;
    else if (!login->password)
        fail(login);
    else if (is_remembered(gate, login))
        login->stage = LOGIN_PASSED;
    return login->stage != LOGIN_WAITING;
}

static void verify(void *data)
{
    Login *login = data;
    if (login->passwords && passwords_match(login->passwords, login->user, login->password))
        login->method = "file";
    else if (login->service &&
             pam_accepts(login->service, login->user, login->password, login->address))
        login->method = "pam";
}

static void on_verified(void *data);

static void start_waiting(Gate *gate)
{
    while (gate->running < THREADS && gate->waiting.length) {
        Login *login = g_queue_pop_head_link(&gate->waiting)->data;
        if (settle_at_once(gate, login)) {
            event_active(login->wake, 0, 0);
            continue;
        }
        login->stage = LOGIN_RUNNING;
        login->passwords = gate->passwords ? passwords_ref(gate->passwords) : NULL;
        if (settings_has_method(gate->server->settings, "pam"))
            login->service = g_strdup(gate->server->settings->pam_service);
        login->configuration = gate->configuration;
        gate->running++;
        background_run(gate->threads, verify, on_verified, login);
    }
}

static void on_verified(void *data)
{
    Login *login = data;
    Gate *gate = login->gate;
    gate->running--;
    login->stage = LOGIN_PASSED;
    if (!login->method)
        fail(login);
    else if (login->digest && login->configuration == gate->configuration)
        g_hash_table_insert(gate->remembered, g_steal_pointer(&login->digest),
                            (char *)login->method);
    if (login->wake)
        event_active(login->wake, 0, 0);
    else
        login_free(login);
    start_waiting(gate);
}

static bool is_plausible(const char *user, const char *password)
{
    for (const char *at = user; *at; at++)
        if (g_ascii_iscntrl(*at))
            return false;
    /* LDAP takes an empty password for an anonymous bind, which succeeds. */
    return strlen(user) <= MAX_NAME_BYTES && g_utf8_validate(user, -1, NULL) && password &&
           *password && strlen(password) <= MAX_PASSWORD_BYTES;
}

Login *gate_check(Gate *gate, const Credentials *credentials, struct event *wake)
{
    /*
     * Names match in any case everywhere else, so it is the folded name whose password is checked.
     * Otherwise the owner of a system account "Ann" would get the rights of "ann".
     */
    const char *claimed = credentials->user ? credentials->user : "";
    g_autofree char *bounded = g_strndup(claimed, MAX_NAME_BYTES);
    Login *login = g_new(Login, 1);
    *login = (Login){
        .gate = gate,
        .link.data = login,
        .wake = wake,
        .user = text_fold(bounded),
        .address = g_strdup(credentials->address),
    };
    if (*login->user && is_plausible(claimed, credentials->password))
        login->password = g_strdup(credentials->password);
    if (login->password && credentials->is_repeated)
        login->digest = digest_of(gate, login->user, login->password);
    if (!settle_at_once(gate, login)) {
        g_queue_push_tail_link(&gate->waiting, &login->link);
        start_waiting(gate);
    }
    return login;
}

Login *gate_check_token(Gate *gate, const char *token, const char *address)
{
    const char *user = tokens_find_user(gate->server->tokens, token);
    Login *login = g_new(Login, 1);
    *login = (Login){.gate = gate,
                     .user = g_strdup(TOKEN_HOLDER),
                     .address = g_strdup(address),
                     .by_token = true};
    if (is_throttled(gate, login)) {
        login->stage = LOGIN_THROTTLED;
    } else if (!user) {
        fail(login);
    } else {
        g_free(login->user);
        login->user = g_strdup(user);
        login->method = "token";
        login->stage = LOGIN_PASSED;
    }
    return login;
}

bool gate_check_throttle(Gate *gate, const char *user, const char *address, GError **error)
{
    Login login = {gate, .stage = LOGIN_THROTTLED, .user = (char *)user,
                   .address = (char *)address};
    return !is_throttled(gate, &login) || login_account(&login, error);
}

void gate_count_failure(Gate *gate, const char *user, const char *address, const char *cause)
{
    throttle_count_failure(gate->throttle, address, user);
    record_failure(&(Login){gate, .user = (char *)user, .address = (char *)address}, cause);
}

bool login_is_pending(const Login *login)
{
    return login->stage == LOGIN_WAITING || login->stage == LOGIN_RUNNING;
}

const char *login_account(const Login *login, GError **error)
{
    if (login->stage == LOGIN_PASSED)
        return login->user;
    if (login->stage == LOGIN_THROTTLED)
        error_set(error, ERR_LIMIT,
                  "Too many logins have failed (max_login_failures); try again later");
    else
        error_set(error, ERR_DENIED, "Login failed: %s", cause_of_failure(login));
    return NULL;
}

const char *login_method(const Login *login)
{
    return login->method;
}

void login_free(Login *login)
{
    login->wake = NULL;
    if (login->stage == LOGIN_RUNNING)
        return;
    if (login->stage == LOGIN_WAITING)
        g_queue_unlink(&login->gate->waiting, &login->link);
    g_clear_pointer(&login->passwords, passwords_unref);
    g_free(login->user);
    g_free(login->password);
    g_free(login->address);
    g_free(login->digest);
    g_free(login->service);
    g_free(login);
}
