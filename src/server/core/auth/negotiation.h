/*
 * Checks Kerberos tickets, on threads of its own so that a slow directory delays none. Failures are
 * counted and recorded by the gate, as those of passwords are.
 */
#pragma once

#include "hs2/post.h"
#include "server/core/auth/kerberos/acceptor.h"
#include "server/core/server.h"

typedef struct Negotiation Negotiation;

/* Only for a server that has a gate. */
Negotiator *negotiator_new(Server *server);

/* Every negotiation must have been freed. */
void negotiator_free(Negotiator *negotiator);

/* Shares `service`. Logins that have begun go on with the last. */
void negotiator_configure(Negotiator *negotiator, Service *service);

/* What the server offers its clients, with or without a negotiator. */
Schemes login_schemes(const Server *server);

/* These two start a client's login. `wake` is made active whenever it stops being pending. */
Negotiation *negotiation_over_sasl(Negotiator *negotiator, const char *address, struct event *wake);

/* `token` and `cookies` may each be NULL. Returns NULL if there is no token and no good cookie. */
Negotiation *negotiation_over_http(Negotiator *negotiator, GBytes *token, const char *cookies,
                                   const char *address, struct event *wake);

/* Takes SASL's next response. */
void negotiation_respond(Negotiation *negotiation, GBytes *response);

bool negotiation_is_pending(const Negotiation *negotiation);

/*
 * NULL with ERR_DENIED, or with ERR_LIMIT if it was not even checked. A proof with no user means
 * that SASL needs another round.
 */
const Proof *negotiation_proof(const Negotiation *negotiation, GError **error);

/* SASL's next challenge. */
const GByteArray *negotiation_challenge(const Negotiation *negotiation);

/* Of one over HTTP that has passed: gives each header of the reply to `add`. */
typedef void (*HeaderAdder)(void *reply, const char *name, const char *value);
void negotiation_add_headers(const Negotiation *negotiation, HeaderAdder add, void *reply);

/* Of one over SASL that has passed: hands over what wraps its frames, or NULL if none are. */
Acceptor *negotiation_take_acceptor(Negotiation *negotiation);

/* It may be pending. */
void negotiation_free(Negotiation *negotiation);
