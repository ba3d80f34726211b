#include "server/core/auth/kerberos/acceptor.h"

#include <gssapi/gssapi_krb5.h>
#include <sasl/sasl.h>
#include <string.h>

#include "base/error.h"
#include "base/pace.h"
#include "hs2/bytes.h"

#define MECHANISM "GSSAPI"
#define PLUGIN "gssapiv2"
/* The head of a wrapped token (RFC 4121), which its signature covers. */
#define TOKEN_ID "\x05\x04"
#define TOKEN_NUMBER_AT 8
#define TOKEN_HEAD_BYTES 16
#define WRAP_BYTES 32768U
/* Cyrus SASL counts protection in bits of key: none for auth, and one for auth-int. */
#define STRENGTH_OF_INTEGRITY 1
#define MOST_STRENGTH 1024

#define CALLBACK(id, function, data)                                                               \
    {                                                                                              \
        id, (int (*)(void))(void (*)(void))(function), data                                        \
    }

struct Acceptor {
    sasl_conn_t *sasl; /* NULL before the first step */
    sasl_callback_t callbacks[4];
    gss_cred_id_t credentials;
    char *proven;  /* the principal, less its realm if that is the library's default */
    char *acts_as; /* NULL if the client named nobody */
    char *failure; /* the first that the library logged */
    Protection protection;
    unsigned most_plain;  /* in one frame */
    uint64_t last_number; /* of the client's wrapped tokens */
};

/* The system's files for SASL, and its other plugins, have no say here. */
static int verify_file(void *data G_GNUC_UNUSED, const char *path, sasl_verify_type_t type)
{
    return type == SASL_VRFY_PLUGIN && strstr(path, PLUGIN) ? SASL_OK : SASL_CONTINUE;
}

/* Only its log has Kerberos's own words for a bad ticket. */
static int note_failure(void *data, int level, const char *text)
{
    Acceptor *acceptor = data;
    if (acceptor && !acceptor->failure && level <= SASL_LOG_FAIL)
        acceptor->failure = g_strdup(text);
    return SASL_OK;
}

static void *mutex_new(void)
{
    GMutex *mutex = g_new(GMutex, 1);
    g_mutex_init(mutex);
    return mutex;
}

static int mutex_lock(void *mutex)
{
    g_mutex_lock(mutex);
    return SASL_OK;
}

static int mutex_unlock(void *mutex)
{
    g_mutex_unlock(mutex);
    return SASL_OK;
}

static void mutex_free(void *mutex)
{
    if (mutex)
        g_mutex_clear(mutex);
    g_free(mutex);
}

bool acceptors_prepare(GError **error)
{
    static const sasl_callback_t callbacks[] = {CALLBACK(SASL_CB_VERIFYFILE, verify_file, NULL),
                                                CALLBACK(SASL_CB_LOG, note_failure, NULL),
                                                {SASL_CB_LIST_END, NULL, NULL}};
    static bool is_ready;
    if (is_ready)
        return true;
    sasl_set_mutex(mutex_new, mutex_lock, mutex_unlock, mutex_free);
    const char **loaded = sasl_server_init(callbacks, "penstock") ? NULL : sasl_global_listmech();
    is_ready = loaded && g_strv_contains(loaded, MECHANISM);
    return is_ready || error_set(error, ERR_UNSUPPORTED,
                                 "Kerberos needs Cyrus SASL's plugin for GSSAPI, which Debian has "
                                 "in libsasl2-modules-gssapi-mit");
}

/* The names as they came. The library would go on to trim them. */
static int note_name(sasl_conn_t *sasl G_GNUC_UNUSED, void *data, const char *name, unsigned length,
                     unsigned flags, const char *realm G_GNUC_UNUSED, char *out, unsigned room,
                     unsigned *out_length)
{
    Acceptor *acceptor = data;
    length = length ? length : (unsigned)strlen(name);
    if (length >= room || !g_utf8_validate(name, length, NULL))
        return SASL_BADPROT;
    char **field = flags & SASL_CU_AUTHID ? &acceptor->proven : &acceptor->acts_as;
    g_free(*field);
    *field = g_strndup(name, length);
    *out_length = (unsigned)g_strlcpy(out, *field, room);
    return SASL_OK;
}

/* The library would refuse the principal's other spelling. Acting for another is judged later. */
static int allow_any_identity(sasl_conn_t *sasl G_GNUC_UNUSED, void *data G_GNUC_UNUSED,
                              const char *wanted G_GNUC_UNUSED,
                              unsigned wanted_length G_GNUC_UNUSED,
                              const char *proven G_GNUC_UNUSED,
                              unsigned proven_length G_GNUC_UNUSED, const char *realm G_GNUC_UNUSED,
                              unsigned realm_length G_GNUC_UNUSED,
                              struct propctx *properties G_GNUC_UNUSED)
{
    return SASL_OK;
}

Acceptor *acceptor_new(void)
{
    Acceptor *acceptor = g_new(Acceptor, 1);
    *acceptor = (Acceptor){.callbacks = {CALLBACK(SASL_CB_CANON_USER, note_name, acceptor),
                                         CALLBACK(SASL_CB_PROXY_POLICY, allow_any_identity, NULL),
                                         CALLBACK(SASL_CB_LOG, note_failure, acceptor),
                                         {SASL_CB_LIST_END, NULL, NULL}}};
    return acceptor;
}

void acceptor_free(Acceptor *acceptor)
{
    sasl_dispose(&acceptor->sasl);
    gss_release_cred(&(OM_uint32){0}, &acceptor->credentials);
    g_free(acceptor->proven);
    g_free(acceptor->acts_as);
    g_free(acceptor->failure);
    g_free(acceptor);
}

static bool check(const Acceptor *acceptor, int status, GError **error)
{
    if (status == SASL_OK || status == SASL_CONTINUE)
        return true;
    const char *detail =
        acceptor->sasl ? sasl_errdetail(acceptor->sasl) : sasl_errstring(status, NULL, NULL);
    return error_set(error, ERR_DENIED, "%s", acceptor->failure ? acceptor->failure : detail);
}

static bool open_exchange(Acceptor *acceptor, const Service *service, GError **error)
{
    Protection offered = service->protections;
    sasl_security_properties_t properties = {.min_ssf = (sasl_ssf_t)g_bit_nth_lsf(offered, -1),
                                             .max_ssf = offered & PROTECT_PRIVACY ? MOST_STRENGTH
                                                        : offered & PROTECT_INTEGRITY
                                                            ? STRENGTH_OF_INTEGRITY
                                                            : 0,
                                             .maxbufsize = ACCEPTOR_MAX_FRAME,
                                             .security_flags = SASL_SEC_NOANONYMOUS};
    g_auto(GStrv) name = g_strsplit_set(service->principal, "/@", -1);
    return service_acquire(service, service->principal, gss_mech_set_krb5, &acceptor->credentials,
                           error) &&
           check(acceptor,
                 sasl_server_new(name[0], name[1], NULL, NULL, NULL, acceptor->callbacks, 0,
                                 &acceptor->sasl),
                 error) &&
           check(acceptor, sasl_setprop(acceptor->sasl, SASL_SEC_PROPS, &properties), error) &&
           check(acceptor, sasl_setprop(acceptor->sasl, SASL_GSS_CREDS, acceptor->credentials),
                 error);
}

static bool read_number(Bytes token, uint64_t *number)
{
    if (token.length < TOKEN_HEAD_BYTES || memcmp(token.data, TOKEN_ID, strlen(TOKEN_ID)) != 0)
        return false;
    memcpy(number, token.data + TOKEN_NUMBER_AT, sizeof *number);
    *number = GUINT64_FROM_BE(*number);
    return true;
}

static bool settle_protection(Acceptor *acceptor, const Service *service, bool is_numbered,
                              GError **error)
{
    const sasl_ssf_t *strength = NULL;
    const unsigned *most_plain = NULL;
    if (!check(acceptor, sasl_getprop(acceptor->sasl, SASL_SSF, (const void **)&strength), error) ||
        !check(acceptor, sasl_getprop(acceptor->sasl, SASL_MAXOUTBUF, (const void **)&most_plain),
               error))
        return false;
    acceptor->protection = 1U << MIN(*strength, STRENGTH_OF_INTEGRITY + 1);
    acceptor->most_plain = MIN(*most_plain, WRAP_BYTES);
    if (!(acceptor->protection & service->protections))
        return error_set(error, ERR_DENIED, "kerberos_qop does not allow the protection it chose");
    if (acceptor->protection == PROTECT_LOGIN)
        return true;
    if (!is_numbered)
        return error_set(error, ERR_DENIED, "auth-int and auth-conf take no RC4 or DES keys");
    /* With tiny frames, a reply would take many times its size. */
    return acceptor->most_plain >= KIB ||
           error_set(error, ERR_DENIED, "the frames that it takes are too small");
}

/* Reading the name as the library did gives it back its realm. */
static bool identify(const Acceptor *acceptor, const Service *service, Proof *proof, GError **error)
{
    if (!acceptor->proven)
        return error_set(error, ERR_DENIED, "SASL did not name the client");
    gss_name_t client = GSS_C_NO_NAME;
    gss_name_t whole = GSS_C_NO_NAME;
    OM_uint32 minor = 0;
    OM_uint32 major =
        gss_import_name(&minor, &(gss_buffer_desc){strlen(acceptor->proven), acceptor->proven},
                        GSS_KRB5_NT_PRINCIPAL_NAME, &client);
    if (major == GSS_S_COMPLETE)
        major = gss_canonicalize_name(&minor, client, gss_mech_krb5, &whole);
    bool is_known = major == GSS_S_COMPLETE ? service_identify(service, whole, proof, error)
                                            : gssapi_fail(major, minor, error);
    gss_release_name(&minor, &whole);
    gss_release_name(&minor, &client);
    return is_known;
}

static bool conclude(Acceptor *acceptor, const Service *service, Proof *proof, GError **error)
{
    if (!identify(acceptor, service, proof, error))
        return false;
    const char *const own[] = {proof->principal, acceptor->proven, proof->user, NULL};
    if (acceptor->acts_as && !g_strv_contains(own, acceptor->acts_as))
        proof->acts_for = g_strdup(acceptor->acts_as);
    return true;
}

bool acceptor_step(Acceptor *acceptor, const Service *service, GBytes *response,
                   GByteArray *challenge, Proof *proof, GError **error)
{
    bool is_first = !acceptor->sasl;
    if (is_first && !open_exchange(acceptor, service, error))
        return false;
    unsigned length = (unsigned)g_bytes_get_size(response);
    const char *input = length ? g_bytes_get_data(response, NULL) : "";
    /* The library scrambles the token as it reads it. */
    bool is_numbered = read_number((Bytes){(const uint8_t *)input, length}, &acceptor->last_number);
    const char *output = NULL;
    unsigned output_length = 0;
    int status =
        is_first
            ? sasl_server_start(acceptor->sasl, MECHANISM, input, length, &output, &output_length)
            : sasl_server_step(acceptor->sasl, input, length, &output, &output_length);
    if (!check(acceptor, status, error))
        return false;
    g_byte_array_append(challenge, (const uint8_t *)output, output_length);
    return status == SASL_CONTINUE || (settle_protection(acceptor, service, is_numbered, error) &&
                                       conclude(acceptor, service, proof, error));
}

Protection acceptor_protection(const Acceptor *acceptor)
{
    return acceptor->protection;
}

typedef int (*Coder)(sasl_conn_t *sasl, const char *input, unsigned length, const char **output,
                     unsigned *output_length);

/* In pieces, so that the work can be paused and the library's buffers stay small. */
static bool code(Acceptor *acceptor, Coder coder, size_t piece, Bytes bytes, GByteArray *out,
                 GError **error)
{
    for (size_t done = 0; done < bytes.length; done += piece) {
        const char *output = NULL;
        unsigned length = 0;
        pace_point();
        if (!check(acceptor,
                   coder(acceptor->sasl, (const char *)bytes.data + done,
                         (unsigned)MIN(bytes.length - done, piece), &output, &length),
                   error))
            return false;
        g_byte_array_append(out, (const uint8_t *)output, length);
    }
    return true;
}

bool acceptor_wrap(Acceptor *acceptor, Bytes plain, GByteArray *out, GError **error)
{
    return code(acceptor, sasl_encode, acceptor->most_plain, plain, out, error);
}

/* Cyrus SASL would take a frame that is repeated, or that follows one which was left out. */
bool acceptor_unwrap(Acceptor *acceptor, Bytes frames, GByteArray *out, GError **error)
{
    for (size_t at = 0; at < frames.length;) {
        Bytes token = {frames.data + at + sizeof(uint32_t), bytes_get_u32(frames.data + at)};
        uint64_t number = 0;
        if (!read_number(token, &number) || number != ++acceptor->last_number)
            return error_set(error, ERR_PROTOCOL, "the frame is not the one that comes next");
        at += sizeof(uint32_t) + token.length;
    }
    return code(acceptor, sasl_decode, WRAP_BYTES, frames, out, error);
}
