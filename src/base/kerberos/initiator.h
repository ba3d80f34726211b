/*
 * The client's end of a Kerberos login: SASL's GSSAPI mechanism (RFC 4752), or HTTP's Negotiate.
 *
 * A service is a principal, such as hive/host@REALM, or else SERVICE@host. With a `ticket` for it,
 * as krb5_marshal_credentials gives one, no file is read and nothing waits. With NULL the user's
 * ticket cache is used, and the KDC may be asked.
 */
#pragma once

#include "base/bytes.h"

/* SASL's auth, auth-int and auth-conf, with the bits that they have on the wire. */
typedef enum {
    PROTECT_LOGIN = 1,
    PROTECT_INTEGRITY = 2,
    PROTECT_PRIVACY = 4,
    PROTECT_ANY = 7,
} Protection;

/* 0 for a name that is none of those. */
Protection protection_named(const char *name);

typedef struct Initiator Initiator;

/* It will agree on the strongest of the `accepted` that the server offers. */
Initiator *initiator_new(const char *service, GBytes *ticket, Protection accepted, GError **error);
void initiator_free(Initiator *initiator);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Initiator, initiator_free)

/* Appends the response to a challenge, of which the first is empty. */
bool initiator_step(Initiator *initiator, Bytes challenge, GByteArray *response, GError **error);

/* 0 until the last response has been given. By then the server has proven who it is. */
Protection initiator_protection(const Initiator *initiator);

/* Appends the bytes as frames of Thrift's SASL transport, each after its length. */
bool initiator_put_frames(Initiator *initiator, Bytes plain, GByteArray *out, GError **error);

/* Appends what one such frame holds. It comes without its length. */
bool initiator_take_frame(Initiator *initiator, Bytes frame, GByteArray *out, GError **error);

/* The value of an Authorization header, which serves for one request. */
char *initiator_negotiate(const char *service, GBytes *ticket, GError **error);
