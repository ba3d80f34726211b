/*
 * The server's end of SASL's GSSAPI mechanism, on Cyrus SASL: the login, and then the frames that
 * it signs or seals. One thread at a time may use one.
 */
#pragma once

#include "server/core/auth/kerberos/service.h"

/* The most that the mechanism can agree on. */
#define ACCEPTOR_MAX_FRAME 0xffffffU

typedef struct Acceptor Acceptor;

/* Loads the mechanism. Call it before any thread uses Cyrus SASL. */
bool acceptors_prepare(GError **error);

Acceptor *acceptor_new(void);
void acceptor_free(Acceptor *acceptor);

/*
 * Appends the challenge that follows a response. The login is over once the proof has a user. It
 * reads files, so it is not for the loop.
 */
bool acceptor_step(Acceptor *acceptor, const Service *service, GBytes *response,
                   GByteArray *challenge, Proof *proof, GError **error);

/* What the login agreed on. */
Protection acceptor_protection(const Acceptor *acceptor);

/* Appends the bytes as frames, each after its length. */
bool acceptor_wrap(Acceptor *acceptor, Bytes plain, GByteArray *out, GError **error);

/* The library keeps this many copies of the largest frame that it has unwrapped. */
#define ACCEPTOR_COPIES 3

/* Appends what frames hold. They must be whole, each after its length. */
bool acceptor_unwrap(Acceptor *acceptor, Bytes frames, GByteArray *out, GError **error);
