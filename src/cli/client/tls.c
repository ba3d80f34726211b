#include "cli/client/tls.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/x509v3.h>

#include "base/error.h"

static const char *take_reason(void)
{
    unsigned long code = ERR_peek_error();
    const char *reason =
        ERR_SYSTEM_ERROR(code) ? g_strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
    ERR_clear_error();
    return reason ? reason : "no reason was given";
}

static bool distrust(long verdict, GError **error)
{
    return error_set(error, ERR_DENIED, "its certificate is not trusted: %s",
                     X509_verify_cert_error_string(verdict));
}

static bool load_roots(SSL_CTX *context, const char *trust_store, GError **error)
{
    if (!trust_store)
        return SSL_CTX_set_default_verify_paths(context) ||
               error_set(error, ERR_INVALID, "cannot read the system's roots: %s", take_reason());
    return SSL_CTX_load_verify_file(context, trust_store) ||
           error_set(error, ERR_INVALID, "cannot read sslTrustStore %s as PEM certificates: %s",
                     trust_store, take_reason());
}

bool tls_find_roots(const char *trust_store, const char **file, const char **folder, GError **error)
{
    *file = trust_store ? trust_store : g_getenv(X509_get_default_cert_file_env());
    *folder = trust_store ? NULL : g_getenv(X509_get_default_cert_dir_env());
    if (!trust_store) {
        if (*file && !*folder)
            *folder = X509_get_default_cert_dir();
        return true;
    }
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    bool is_readable = !context || load_roots(context, trust_store, error);
    SSL_CTX_free(context);
    return is_readable;
}

bool tls_refuse_certificate(long verdict, const char *host, GError **error)
{
    /* libcurl checks the name by itself, after the chain. */
    if (verdict == X509_V_OK || verdict == X509_V_ERR_UNSPECIFIED)
        verdict = g_hostname_is_ip_address(host) ? X509_V_ERR_IP_ADDRESS_MISMATCH
                                                 : X509_V_ERR_HOSTNAME_MISMATCH;
    return distrust(verdict, error);
}

static bool expect_host(SSL *tls, const char *host)
{
    if (g_hostname_is_ip_address(host))
        return X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(tls), host);
    SSL_set_hostflags(tls, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    return SSL_set1_host(tls, host) && SSL_set_tlsext_host_name(tls, host);
}

SSL *tls_new(int fd, const char *host, const char *trust_store, GError **error)
{
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    if (context && !load_roots(context, trust_store, error)) {
        SSL_CTX_free(context);
        return NULL;
    }
    SSL *tls = context ? SSL_new(context) : NULL;
    SSL_CTX_free(context);
    if (!tls || !SSL_set_min_proto_version(tls, TLS1_2_VERSION) || !SSL_set_fd(tls, fd) ||
        !expect_host(tls, host)) {
        error_set(error, ERR_PROTOCOL, "cannot set up TLS: %s", take_reason());
        SSL_free(tls);
        return NULL;
    }
    SSL_set_verify(tls, SSL_VERIFY_PEER, NULL);
    /* As in Java, a trust store may hold the server's own certificate, whoever signed it. */
    if (trust_store)
        X509_VERIFY_PARAM_set_flags(SSL_get0_param(tls), X509_V_FLAG_PARTIAL_CHAIN);
    /* Messages carry their lengths, so one that was cut short is noticed anyway. */
    SSL_set_options(tls, SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_set_connect_state(tls);
    return tls;
}

bool tls_fail(const SSL *tls, int fault, GError **error)
{
    const char *cause = fault == SSL_ERROR_SSL                ? take_reason()
                        : fault == SSL_ERROR_SYSCALL && errno ? g_strerror(errno)
                                                              : "the server closed the connection";
    long verdict = SSL_get_verify_result(tls);
    if (verdict != X509_V_OK)
        return distrust(verdict, error);
    return error_set(error, ERR_PROTOCOL, "%s%s",
                     SSL_is_init_finished(tls) ? "" : "the TLS handshake failed: ", cause);
}
