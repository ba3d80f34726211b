/* Accepts the token of HTTP's Negotiate (RFC 4559). It reads files, so it is not for the loop. */
#pragma once

#include "server/core/auth/kerberos/service.h"

/*
 * The token is SPNEGO's or, as Hive's JDBC driver sends it, Kerberos's own. It must do in one
 * round. Appends the token that proves the server to the client, if there is one.
 */
bool spnego_accept(const Service *service, GBytes *token, GByteArray *answer, Proof *proof,
                   GError **error);
