/* Who a connection's calls come from: SASL, HTTP's authorization, or OpenSession's own fields. */
#pragma once

#include "server/wire/call.h"

/* A CallHandler for MESSAGE_LOGIN. Its reply is sent as it is, with no frame. */
bool call_log_in(Call *call);

/*
 * Holds the call, as a CallHandler does, until the password is checked. Then either client->user is
 * set, or there is an error and the client is dismissed.
 */
bool call_check_password(Call *call, const char *user, const char *password, GError **error);
