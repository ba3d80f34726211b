#include "server/core/auth/kerberos/spnego.h"

#include <gssapi/gssapi_ext.h>
#include <gssapi/gssapi_krb5.h>

#include "base/error.h"

typedef struct {
    gss_cred_id_t credentials;
    gss_ctx_id_t context;
    gss_name_t client;
    gss_name_t target;
    gss_buffer_desc answer;
} Exchange;

/* A system may have other mechanisms, such as NTLM, whose names would pass for principals. */
static bool acquire(const Service *service, Exchange *exchange, GError **error)
{
    gss_OID_desc mechanisms[] = {*gss_mech_krb5, gssapi_spnego};
    gss_OID_set_desc set = {G_N_ELEMENTS(mechanisms), mechanisms};
    if (!service_acquire(service, NULL, &set, &exchange->credentials, error))
        return false;
    OM_uint32 minor = 0;
    OM_uint32 major = gss_set_neg_mechs(&minor, exchange->credentials, gss_mech_set_krb5);
    return major == GSS_S_COMPLETE || gssapi_fail(major, minor, error);
}

static bool accept_token(Exchange *exchange, GBytes *token, Proof *proof, GError **error)
{
    gss_buffer_desc input = {g_bytes_get_size(token), (void *)g_bytes_get_data(token, NULL)};
    OM_uint32 minor = 0;
    OM_uint32 seconds = 0;
    OM_uint32 major = gss_accept_sec_context(&minor, &exchange->context, exchange->credentials,
                                             &input, GSS_C_NO_CHANNEL_BINDINGS, &exchange->client,
                                             NULL, &exchange->answer, NULL, &seconds, NULL);
    if (major == GSS_S_CONTINUE_NEEDED)
        return error_set(error, ERR_DENIED, "the token holds no Kerberos ticket");
    if (major == GSS_S_COMPLETE)
        major = gss_inquire_context(&minor, exchange->context, NULL, &exchange->target, NULL, NULL,
                                    NULL, NULL, NULL);
    proof->seconds = seconds;
    return major == GSS_S_COMPLETE || gssapi_fail(major, minor, error);
}

/* A keytab may hold the keys of other services too. */
static bool check_target(const Service *service, const Exchange *exchange, GError **error)
{
    g_autofree char *target = gssapi_name_text(exchange->target);
    return g_strcmp0(target, service->principal) == 0 ||
           g_strcmp0(target, service->http_principal) == 0 ||
           error_set(error, ERR_DENIED, "the ticket is for %s", target ? target : "nobody");
}

bool spnego_accept(const Service *service, GBytes *token, GByteArray *answer, Proof *proof,
                   GError **error)
{
    Exchange exchange = {0};
    bool is_accepted = acquire(service, &exchange, error) &&
                       accept_token(&exchange, token, proof, error) &&
                       check_target(service, &exchange, error) &&
                       service_identify(service, exchange.client, proof, error);
    if (is_accepted)
        g_byte_array_append(answer, exchange.answer.value, (guint)exchange.answer.length);
    OM_uint32 minor = 0;
    gss_release_buffer(&minor, &exchange.answer);
    gss_release_name(&minor, &exchange.target);
    gss_release_name(&minor, &exchange.client);
    gss_delete_sec_context(&minor, &exchange.context, GSS_C_NO_BUFFER);
    gss_release_cred(&minor, &exchange.credentials);
    return is_accepted;
}
