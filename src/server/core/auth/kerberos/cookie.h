/*
 * Hive's signed cookie, which stands for a ticket in later HTTP requests. It is good for one
 * address, until the ticket ends, kerberos_cookie_lifetime has passed, or the settings are read
 * again.
 */
#pragma once

#include "server/core/auth/kerberos/service.h"

/* The value of a Set-Cookie header, or NULL if cookies are off. */
char *cookie_issue(const Service *service, const Proof *proof, const char *address, bool is_tls);

/* Whether the value of a Cookie header, which may be NULL, has a good one. If so, fills `proof`. */
bool cookie_check(const Service *service, const char *cookies, const char *address, Proof *proof);
