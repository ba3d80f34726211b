#include "server/core/auth/gate.h"

#include <string.h>

#include "base/error.h"
#include "base/log.h"
#include "base/priority.h"
#include "base/text.h"
#include "server/core/audit.h"
#include "server/core/auth/pam.h"
#include "server/core/auth/throttle.h"
#include "server/core/auth/tokens.h"
#include "server/core/auth/vouchers.h"

#define THREADS 4
#define MAX_NAME_BYTES 256
#define MAX_PASSWORD_BYTES 4096
#define TOKEN_HOLDER "(token)" /* the name under which unknown tokens are counted */
#define REMEMBER_US (INT64_C(60) * G_USEC_PER_SEC)
#define RETRY_US G_USEC_PER_SEC

typedef enum {
    LOGIN_WAITING,
    LOGIN_RUNNING,
    LOGIN_PASSED,
    LOGIN_FAILED,
    LOGIN_THROTTLED,
    LOGIN_UNCHECKED, /* the directory could not tell */
} Stage;

/* Those that check passwords come first, in the order in which they are tried. */
typedef enum { BY_FILE, BY_PAM, BY_LDAP, BY_TOKEN, BY_NOTHING } Method;
#define CHECKER_COUNT (BY_LDAP + 1)

static const char *const method_names[] = {"file", "pam", "ldap", "token", NULL};

/* Each method has its own, so that one that hangs holds up no other. */
typedef struct {
    Background *threads; /* NULL if the method is off */
    int running;
    GQueue waiting; /* here and not with the threads, so that a burst meets the throttle too */
} Checker;

struct Gate {
    Server *server;
    Checker checkers[CHECKER_COUNT];
    Throttle *throttle;
    Throttle *unchecked;    /* bounds what an outage writes to the logs, and refuses nobody */
    Throttle *pam_refusals; /* those on which the directory has given no verdict */
    Passwords *passwords;
    Directory *directory;
    Vouchers *vouchers;
    unsigned configuration;
};

struct Login {
    Gate *gate;
    GList link;
    Stage stage;
    Method method;
    struct event *wake; /* NULL once nobody wants the answer */
    char *user;
    char *password; /* NULL if the credentials cannot be anyone's */
    char *address;
    char *digest;
    bool is_repeated;
    bool opens_session;
    bool is_guess; /* its name is remembered with other passwords only */
    bool was_refused_by_pam;
    int64_t asked_at;
    char *account; /* once it has passed */

    /* For the thread, as a reload replaces the originals. */
    Passwords *passwords;
    Directory *directory;
    char *service;
    unsigned configuration;
    GError *error; /* the directory's */
};

Gate *gate_new(Server *server)
{
    Gate *gate = g_new(Gate, 1);
    *gate = (Gate){.server = server,
                   .throttle = throttle_new(),
                   .unchecked = throttle_new(),
                   .pam_refusals = throttle_new(),
                   .vouchers = vouchers_new()};
    for (Method method = 0; method < CHECKER_COUNT; method++)
        if (settings_has_method(server->settings, method_names[method]))
            gate->checkers[method].threads = background_new(server->loop, THREADS);
    return gate;
}

void gate_free(Gate *gate)
{
    for (Method method = 0; method < CHECKER_COUNT; method++) {
        Checker *checker = &gate->checkers[method];
        while (checker->waiting.length)
            login_free(g_queue_peek_head(&checker->waiting));
        g_clear_pointer(&checker->threads, background_free);
    }
    throttle_free(gate->throttle);
    throttle_free(gate->unchecked);
    throttle_free(gate->pam_refusals);
    g_clear_pointer(&gate->passwords, passwords_unref);
    directory_unref(gate->directory);
    vouchers_free(gate->vouchers);
    g_free(gate);
}

void gate_configure(Gate *gate, Passwords *passwords, Directory *directory)
{
    g_clear_pointer(&gate->passwords, passwords_unref);
    gate->passwords = passwords ? passwords_ref(passwords) : NULL;
    directory_unref(gate->directory);
    gate->directory = directory_ref(directory);
    vouchers_keep_only(gate->vouchers, directory_is_down(directory) ? BY_LDAP : BY_NOTHING);
    gate->configuration++;
}

static void record_failure(const Gate *gate, const char *user, const char *address,
                           const char *cause)
{
    log_warning("The login of %s from %s failed: %s", user, address, cause);
    audit_record(gate->server, user, "LOGIN_FAILED", address, cause);
}

static bool refuse_unchecked(GError **error)
{
    return error_set(error, ERR_LIMIT,
                     "Too many logins have failed (max_login_failures); try again later");
}

bool gate_check_throttle(Gate *gate, const char *user, const char *address, GError **error)
{
    ThrottleState state = throttle_ask(gate->throttle, gate->server->settings, address, user);
    if (state == THROTTLE_JUST_SHUT)
        record_failure(gate, user, address,
                       "over max_login_failures; further refusals are not recorded");
    return state == THROTTLE_OPEN || refuse_unchecked(error);
}

void gate_count_failure(Gate *gate, const char *user, const char *address, const char *cause)
{
    throttle_count_failure(gate->throttle, address, user);
    record_failure(gate, user, address, cause);
}

static const char *cause_of_failure(const Login *login)
{
    return login->method == BY_TOKEN ? "unknown token" : "wrong user or password";
}

static void fail(Login *login)
{
    login->stage = LOGIN_FAILED;
    gate_count_failure(login->gate, login->user, login->address, cause_of_failure(login));
}

/* A remembered password passes at once, so its sender has learnt that this one is not it. */
static void count_guess(const Login *login)
{
    if (login->is_guess)
        throttle_count_failure(login->gate->throttle, login->address, login->user);
}

static void leave_unchecked(Login *login)
{
    Gate *gate = login->gate;
    login->stage = LOGIN_UNCHECKED;
    count_guess(login);
    if (!login->wake || throttle_ask(gate->unchecked, gate->server->settings, login->address,
                                     login->user) != THROTTLE_OPEN)
        return;
    throttle_count_failure(gate->unchecked, login->address, login->user);
    g_autofree char *cause =
        g_strconcat("the directory could not check it: ", login->error->message, NULL);
    record_failure(gate, login->user, login->address, cause);
}

static bool is_local(const Gate *gate, const char *user)
{
    return gate->passwords && passwords_have(gate->passwords, user);
}

static Method method_after(const Gate *gate, Method method)
{
    while (++method < CHECKER_COUNT)
        if (gate->checkers[method].threads)
            return method;
    return BY_NOTHING;
}

/* The password file alone decides on its names, so their passwords go nowhere else. */
static Method first_method(const Gate *gate, const char *user)
{
    Method other = method_after(gate, BY_FILE);
    return gate->passwords && (other == BY_NOTHING || is_local(gate, user)) ? BY_FILE : other;
}

static Login *login_new(Gate *gate, const char *user, const char *address, struct event *wake)
{
    Login *login = g_new(Login, 1);
    *login = (Login){.gate = gate,
                     .link.data = login,
                     .wake = wake,
                     .user = text_fold(user),
                     .address = g_strdup(address)};
    return login;
}

static void line_up(Login *login, Method method)
{
    login->stage = LOGIN_WAITING;
    login->method = method;
    login->asked_at = g_get_monotonic_time();
    g_queue_push_tail_link(&login->gate->checkers[method].waiting, &login->link);
}

/* A login that nobody waits for, whose verdict renews or ends the voucher. */
static void recheck(const Login *original, Voucher *voucher)
{
    Login *login = login_new(original->gate, original->user, original->address, NULL);
    login->password = g_strdup(original->password);
    login->digest = g_strdup(original->digest);
    login->is_repeated = true;
    voucher->recheck_at = INT64_MAX;
    line_up(login, BY_LDAP);
}

static bool is_vouched_for(Login *login)
{
    const Gate *gate = login->gate;
    const Settings *settings = gate->server->settings;
    Voucher *voucher = login->is_repeated ? vouchers_find(gate->vouchers, login->digest) : NULL;
    login->is_guess = login->is_repeated && !voucher && vouchers_know(gate->vouchers, login->user);
    if (!voucher || (voucher->method == BY_LDAP && is_local(gate, voucher->account)))
        return false;
    int64_t now = g_get_monotonic_time();
    int64_t overdue = now - voucher->checked_at -
                      (voucher->method == BY_LDAP ? settings->ldap_cache_time * 1000 : REMEMBER_US);
    bool has_grace = voucher->method == BY_LDAP && !login->opens_session;
    if (overdue >= (has_grace ? settings->ldap_grace * 1000 : 0))
        return false;
    if (overdue >= 0 && now >= voucher->recheck_at)
        recheck(login, voucher);
    login->method = voucher->method;
    login->account = g_strdup(voucher->account);
    return true;
}

/* The throttle comes first, or remembered passwords could be guessed without limit. */
static bool settle_at_once(Login *login)
{
    if (!gate_check_throttle(login->gate, login->user, login->address, NULL))
        login->stage = LOGIN_THROTTLED;
    else if (!login->password || login->method == BY_NOTHING)
        fail(login);
    else if (is_vouched_for(login))
        login->stage = LOGIN_PASSED;
    return login->stage != LOGIN_WAITING;
}

static void verify(void *data)
{
    Login *login = data;
    priority_lower_for_logins();
    if (login->method == BY_LDAP)
        login->account = directory_log_in(login->directory, login->user, login->password,
                                          login->asked_at, &login->error);
    else if (login->method == BY_FILE
                 ? passwords_match(login->passwords, login->user, login->password)
                 : pam_accepts(login->service, login->user, login->password, login->address))
        login->account = g_strdup(login->user);
}

static void on_verified(void *data);

static void start(Login *login)
{
    Gate *gate = login->gate;
    Checker *checker = &gate->checkers[login->method];
    login->stage = LOGIN_RUNNING;
    if (login->method == BY_FILE)
        login->passwords = passwords_ref(gate->passwords);
    else if (login->method == BY_PAM)
        login->service = g_strdup(gate->server->settings->pam_service);
    else
        login->directory = directory_ref(gate->directory);
    login->configuration = gate->configuration;
    checker->running++;
    background_run(checker->threads, verify, on_verified, login);
}

/*
 * While the directory is down no failure is counted, so PAM has a limit of its own. That spares a
 * password which has passed before, or others at its address could end an HTTP client's session.
 */
static bool must_skip_pam(const Login *login)
{
    const Gate *gate = login->gate;
    return login->method == BY_PAM &&
           !(login->is_repeated && vouchers_find(gate->vouchers, login->digest)) &&
           throttle_ask(gate->pam_refusals, gate->server->settings, login->address, login->user) !=
               THROTTLE_OPEN;
}

static void start_waiting(Gate *gate)
{
    for (Checker *checker = gate->checkers; checker < gate->checkers + CHECKER_COUNT; checker++)
        while (checker->running < THREADS && checker->waiting.length) {
            Login *login = g_queue_pop_head_link(&checker->waiting)->data;
            if (login->wake && settle_at_once(login))
                event_active(login->wake, 0, 0);
            else if (must_skip_pam(login))
                line_up(login, BY_LDAP);
            else
                start(login);
        }
}

static void update_voucher(const Login *login)
{
    const Gate *gate = login->gate;
    Voucher *voucher = vouchers_find(gate->vouchers, login->digest);
    bool is_outdated = login->configuration != gate->configuration;
    bool is_outage = login->error && error_code(login->error) == ERR_TIMEOUT;
    if (login->account && !is_outdated && (voucher || login->is_repeated))
        vouchers_add(gate->vouchers, login->digest, login->user, login->account, login->method);
    else if (voucher && (login->account || is_outage))
        voucher->recheck_at = g_get_monotonic_time() + RETRY_US;
    else if (login->method == BY_LDAP)
        vouchers_remove(gate->vouchers, login->digest);
}

static void conclude(Login *login)
{
    /* The directory matches names loosely, and must not lead to one of the file's. */
    if (login->account && login->method == BY_LDAP && is_local(login->gate, login->account))
        g_clear_pointer(&login->account, g_free);
    update_voucher(login);
    if (login->account)
        login->stage = LOGIN_PASSED;
    else if (login->error && error_code(login->error) != ERR_DENIED)
        leave_unchecked(login);
    else
        fail(login);
    if (login->was_refused_by_pam && login->stage != LOGIN_UNCHECKED)
        throttle_forgive(login->gate->pam_refusals, login->address, login->user);
    if (login->wake)
        event_active(login->wake, 0, 0);
    else
        login_free(login);
}

static void on_verified(void *data)
{
    Login *login = data;
    Gate *gate = login->gate;
    gate->checkers[login->method].running--;
    if (!login->account && login->wake && login->method == BY_PAM &&
        gate->checkers[BY_LDAP].threads) {
        login->was_refused_by_pam = true;
        throttle_count_failure(gate->pam_refusals, login->address, login->user);
        line_up(login, BY_LDAP);
    } else {
        conclude(login);
    }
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
    Login *login = login_new(gate, bounded, credentials->address, wake);
    login->method = first_method(gate, login->user);
    login->is_repeated = credentials->is_repeated;
    login->opens_session = credentials->opens_session;
    if (*login->user && is_plausible(claimed, credentials->password)) {
        login->password = g_strdup(credentials->password);
        login->digest = vouchers_digest(gate->vouchers, login->user, login->password);
    }
    if (!settle_at_once(login))
        line_up(login, login->method);
    start_waiting(gate);
    return login;
}

Login *gate_check_token(Gate *gate, const char *token, const char *address)
{
    Login *login = login_new(gate, TOKEN_HOLDER, address, NULL);
    login->method = BY_TOKEN;
    login->stage = LOGIN_PASSED;
    if (!gate_check_throttle(gate, login->user, address, NULL))
        login->stage = LOGIN_THROTTLED;
    else if (!(login->account = g_strdup(tokens_find_user(gate->server->tokens, token))))
        fail(login);
    return login;
}

bool login_is_pending(const Login *login)
{
    return login->stage == LOGIN_WAITING || login->stage == LOGIN_RUNNING;
}

const char *login_account(const Login *login, GError **error)
{
    if (login->stage == LOGIN_PASSED)
        return login->account;
    if (login->stage == LOGIN_THROTTLED)
        refuse_unchecked(error);
    else if (login->stage == LOGIN_UNCHECKED)
        error_set(error, ERR_TIMEOUT,
                  "Login failed: the directory could not check the password; see the server's log");
    else
        error_set(error, ERR_DENIED, "Login failed: %s", cause_of_failure(login));
    return NULL;
}

const char *login_method(const Login *login)
{
    return method_names[login->method];
}

static void wipe(char *secret)
{
    explicit_bzero(secret, strlen(secret));
    g_free(secret);
}

void login_free(Login *login)
{
    login->wake = NULL;
    if (login->stage == LOGIN_RUNNING)
        return;
    if (login->stage == LOGIN_WAITING) {
        g_queue_unlink(&login->gate->checkers[login->method].waiting, &login->link);
        count_guess(login);
    }
    g_clear_pointer(&login->passwords, passwords_unref);
    directory_unref(login->directory);
    g_clear_pointer(&login->password, wipe);
    g_clear_error(&login->error);
    g_free(login->user);
    g_free(login->account);
    g_free(login->address);
    g_free(login->digest);
    g_free(login->service);
    g_free(login);
}
