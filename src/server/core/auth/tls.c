#include "server/core/auth/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "base/error.h"

/* OpenSSL would otherwise ask on the terminal, and the server would stand still. */
static int no_passphrase(char *buffer G_GNUC_UNUSED, int size G_GNUC_UNUSED,
                         int writing G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    return -1;
}

static Tls *refuse(GError **error, const char *setting, const char *path, const char *wanted)
{
    unsigned long code = ERR_get_error();
    const char *cause =
        ERR_SYSTEM_ERROR(code) ? g_strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
    error_set(error, ERR_INVALID, "%s: cannot read %s as %s: %s", setting, path, wanted,
              cause ? cause : "no cause is known");
    ERR_clear_error();
    return NULL;
}

Tls *tls_load(const Settings *settings, GError **error)
{
    const char *certificate = settings->tls_certificate;
    const char *key = settings->tls_key;
    if (!*certificate || !*key) {
        error_set(error, ERR_INVALID, "tls_certificate and tls_key must be set together");
        return NULL;
    }
    ERR_clear_error();
    g_autoptr(Tls) tls = SSL_CTX_new(TLS_server_method());
    if (!tls)
        return refuse(error, "tls_certificate", certificate, "OpenSSL does not start");
    if (SSL_CTX_get_min_proto_version(tls) < TLS1_2_VERSION)
        SSL_CTX_set_min_proto_version(tls, TLS1_2_VERSION);
    /* Every message carries its length, so one that is cut off is noticed without TLS's help. */
    SSL_CTX_set_options(tls, SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_CTX_set_mode(tls, SSL_MODE_RELEASE_BUFFERS);
    SSL_CTX_set_default_passwd_cb(tls, no_passphrase);
    if (SSL_CTX_use_certificate_chain_file(tls, certificate) != 1)
        return refuse(error, "tls_certificate", certificate, "a PEM certificate chain");
    if (SSL_CTX_use_PrivateKey_file(tls, key, SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(tls) != 1)
        return refuse(error, "tls_key", key, "the certificate's PEM key, with no passphrase");
    return g_steal_pointer(&tls);
}

void tls_free(Tls *tls)
{
    SSL_CTX_free(tls);
}

SSL *tls_accept(Tls *tls, int socket)
{
    SSL *ssl = SSL_new(tls);
    if (!ssl || (socket >= 0 && !SSL_set_fd(ssl, socket)))
        g_error("out of memory for TLS");
    SSL_set_accept_state(ssl);
    return ssl;
}

const char *tls_take_fault(void)
{
    const char *fault = NULL;
    for (unsigned long code; (code = ERR_get_error());)
        if (!fault && ERR_GET_LIB(code) == ERR_LIB_SSL)
            fault = ERR_reason_error_string(code);
    return fault;
}
