/* What the shell asks of TLS, and the words for its failures. */
#pragma once

#include <glib.h>
#include <openssl/ssl.h>
#include <stdbool.h>

/* Accepts only a certificate for `host` from the roots in a PEM file; with NULL, the system's. */
SSL *tls_new(int fd, const char *host, const char *trust_store, GError **error);

/* Explains the call that has just failed with `fault`, from SSL_get_error. Returns false. */
bool tls_fail(const SSL *tls, int fault, GError **error);

/* For libcurl: where those roots are, or two NULLs for its own choice. */
bool tls_find_roots(const char *trust_store, const char **file, const char **folder,
                    GError **error);

/* Explains why libcurl refused a certificate. Returns false. */
bool tls_refuse_certificate(long verdict, const char *host, GError **error);
