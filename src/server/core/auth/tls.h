/* The server's end of TLS. */
#pragma once

#include "base/settings.h"

typedef struct ssl_ctx_st Tls;

/* Reads tls_certificate and tls_key. */
Tls *tls_load(const Settings *settings, GError **error);

/* Its connections go on. */
void tls_free(Tls *tls);

/* One connection's TLS, before its handshake. `socket` may be -1 and set later. */
struct ssl_st *tls_accept(Tls *tls, int socket);

/* Why this thread's last call to OpenSSL failed, if TLS itself did. It forgets all errors. */
const char *tls_take_fault(void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tls, tls_free)
