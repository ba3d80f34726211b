#include "server/core/auth/negotiation.h"

#include "base/error.h"
#include "base/priority.h"
#include "base/text.h"
#include "server/core/auth/gate.h"
#include "server/core/auth/kerberos/cookie.h"
#include "server/core/auth/kerberos/spnego.h"

#define THREADS 2
#define MAX_ROUNDS 4
#define MAX_SHOWN_BYTES 512
#define NOBODY "(ticket)"      /* the name under which tickets that prove nobody are recorded */
#define ANYBODY "(any ticket)" /* no failure is counted under this one */

typedef enum { NEGOTIATION_IDLE, NEGOTIATION_WAITING, NEGOTIATION_RUNNING } Stage;

struct Negotiator {
    Server *server;
    Background *threads;
    int running;
    GQueue waiting; /* here and not with the threads, so that a client that has gone leaves it */
    Service *service;
};

struct Negotiation {
    Negotiator *negotiator;
    GList link;
    Stage stage;
    struct event *wake; /* NULL once nobody wants the answer */
    char *address;
    int rounds;
    GError *refusal; /* for the client */

    /* The thread's, while it is running. */
    Service *service;
    Acceptor *acceptor; /* NULL over HTTP */
    GBytes *token;
    GByteArray *answer;
    Proof proof;
    GError *fault;
};

Negotiator *negotiator_new(Server *server)
{
    Negotiator *negotiator = g_new(Negotiator, 1);
    *negotiator = (Negotiator){server, background_new(server->loop, THREADS), .service = NULL};
    return negotiator;
}

void negotiator_free(Negotiator *negotiator)
{
    background_free(negotiator->threads);
    service_unref(negotiator->service);
    g_free(negotiator);
}

void negotiator_configure(Negotiator *negotiator, Service *service)
{
    g_clear_pointer(&negotiator->service, service_unref);
    negotiator->service = service_ref(service);
}

Schemes login_schemes(const Server *server)
{
    bool takes_tickets = server->negotiator != NULL;
    return (Schemes){takes_tickets, takes_tickets && !server->settings->authentication[1]};
}

static void examine(void *data)
{
    Negotiation *negotiation = data;
    priority_lower_for_logins();
    g_byte_array_set_size(negotiation->answer, 0);
    if (++negotiation->rounds > MAX_ROUNDS)
        error_set(&negotiation->fault, ERR_DENIED, "it takes too many rounds");
    else if (negotiation->acceptor)
        acceptor_step(negotiation->acceptor, negotiation->service, negotiation->token,
                      negotiation->answer, &negotiation->proof, &negotiation->fault);
    else
        spnego_accept(negotiation->service, negotiation->token, negotiation->answer,
                      &negotiation->proof, &negotiation->fault);
}

/* A ticket's names are whatever its sender wrote. */
static char *shown(const char *text)
{
    g_autofree char *printable = text_printable(text, -1);
    return text_shorten(printable, MAX_SHOWN_BYTES);
}

/* The library's words can tell of the keytab, so a stranger does not hear them. */
static void fail(Negotiation *negotiation)
{
    const char *principal = negotiation->proof.principal;
    g_autofree char *name = shown(principal ? principal : NOBODY);
    g_autofree char *fault = shown(negotiation->fault->message);
    g_autofree char *cause = g_strconcat("Kerberos: ", fault, NULL);
    gate_count_failure(negotiation->negotiator->server->gate, name, negotiation->address, cause);
    if (principal)
        error_set(&negotiation->refusal, ERR_DENIED, "Login failed for %s: %s", name, fault);
    else
        error_set(&negotiation->refusal, ERR_DENIED,
                  "Login failed: the Kerberos ticket was not accepted; the server's log says why");
}

static void settle(Negotiation *negotiation)
{
    negotiation->stage = NEGOTIATION_IDLE;
    if (negotiation->wake)
        event_active(negotiation->wake, 0, 0);
    else
        negotiation_free(negotiation);
}

static void on_examined(void *data);

/* No name is known yet, and a ticket cannot be guessed, so only an address's own limit applies. */
static void start_waiting(Negotiator *negotiator)
{
    while (negotiator->running < THREADS && negotiator->waiting.length) {
        Negotiation *next = g_queue_pop_head_link(&negotiator->waiting)->data;
        if (gate_check_throttle(negotiator->server->gate, ANYBODY, next->address, &next->refusal)) {
            next->stage = NEGOTIATION_RUNNING;
            negotiator->running++;
            background_run(negotiator->threads, examine, on_examined, next);
        } else {
            settle(next);
        }
    }
}

static void on_examined(void *data)
{
    Negotiation *negotiation = data;
    Negotiator *negotiator = negotiation->negotiator;
    if (negotiation->fault)
        fail(negotiation);
    settle(negotiation);
    negotiator->running--;
    start_waiting(negotiator);
}

static Negotiation *negotiation_new(Negotiator *negotiator, const char *address, struct event *wake)
{
    Negotiation *negotiation = g_new(Negotiation, 1);
    *negotiation = (Negotiation){.negotiator = negotiator,
                                 .link.data = negotiation,
                                 .wake = wake,
                                 .address = g_strdup(address),
                                 .service = service_ref(negotiator->service),
                                 .answer = g_byte_array_new()};
    return negotiation;
}

Negotiation *negotiation_over_sasl(Negotiator *negotiator, const char *address, struct event *wake)
{
    Negotiation *negotiation = negotiation_new(negotiator, address, wake);
    negotiation->acceptor = acceptor_new();
    return negotiation;
}

/* As in Hive the cookie comes first, for clients that send the same token again beside it. */
Negotiation *negotiation_over_http(Negotiator *negotiator, GBytes *token, const char *cookies,
                                   const char *address, struct event *wake)
{
    Proof proof = {0};
    if (!cookie_check(negotiator->service, cookies, address, &proof) && !token)
        return NULL;
    Negotiation *negotiation = negotiation_new(negotiator, address, wake);
    negotiation->proof = proof;
    if (!proof.user)
        negotiation_respond(negotiation, token);
    return negotiation;
}

void negotiation_respond(Negotiation *negotiation, GBytes *response)
{
    g_bytes_unref(negotiation->token);
    negotiation->token = g_bytes_ref(response);
    negotiation->stage = NEGOTIATION_WAITING;
    g_queue_push_tail_link(&negotiation->negotiator->waiting, &negotiation->link);
    start_waiting(negotiation->negotiator);
}

bool negotiation_is_pending(const Negotiation *negotiation)
{
    return negotiation->stage != NEGOTIATION_IDLE;
}

const Proof *negotiation_proof(const Negotiation *negotiation, GError **error)
{
    if (!negotiation->refusal)
        return &negotiation->proof;
    g_propagate_error(error, g_error_copy(negotiation->refusal));
    return NULL;
}

const GByteArray *negotiation_challenge(const Negotiation *negotiation)
{
    return negotiation->answer;
}

void negotiation_add_headers(const Negotiation *negotiation, HeaderAdder add, void *reply)
{
    const GByteArray *answer = negotiation->answer;
    if (answer->len) {
        g_autofree char *encoded = g_base64_encode(answer->data, answer->len);
        g_autofree char *value = g_strconcat("Negotiate ", encoded, NULL);
        add(reply, "WWW-Authenticate", value);
    }
    /* A cookie does not renew itself. */
    g_autofree char *cookie =
        negotiation->token
            ? cookie_issue(negotiation->service, &negotiation->proof, negotiation->address,
                           negotiation->negotiator->server->tls != NULL)
            : NULL;
    if (cookie)
        add(reply, "Set-Cookie", cookie);
}

Acceptor *negotiation_take_acceptor(Negotiation *negotiation)
{
    bool wraps = acceptor_protection(negotiation->acceptor) != PROTECT_LOGIN;
    return wraps ? g_steal_pointer(&negotiation->acceptor) : NULL;
}

void negotiation_free(Negotiation *negotiation)
{
    negotiation->wake = NULL;
    if (negotiation->stage == NEGOTIATION_RUNNING)
        return;
    if (negotiation->stage == NEGOTIATION_WAITING)
        g_queue_unlink(&negotiation->negotiator->waiting, &negotiation->link);
    g_clear_pointer(&negotiation->acceptor, acceptor_free);
    service_unref(negotiation->service);
    g_bytes_unref(negotiation->token);
    g_byte_array_unref(negotiation->answer);
    proof_clear(&negotiation->proof);
    g_clear_error(&negotiation->fault);
    g_clear_error(&negotiation->refusal);
    g_free(negotiation->address);
    g_free(negotiation);
}
