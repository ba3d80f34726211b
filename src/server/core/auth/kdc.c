#include "server/core/auth/kdc.h"

#include <krb5.h>

#include "base/error.h"

typedef struct {
    krb5_context library;
    krb5_keytab keytab;
    krb5_ccache cache;
    krb5_get_init_creds_opt *options;
    krb5_creds login;
    krb5_creds wanted;
    krb5_creds *granted;
    krb5_data *packed;
} Errand;

static krb5_error_code log_in(Errand *errand, const char *keytab, const char *principal)
{
    krb5_context library = errand->library;
    g_autofree char *name = g_strconcat("FILE:", keytab, NULL);
    krb5_error_code code = 0;
    if ((code = krb5_kt_resolve(library, name, &errand->keytab)) ||
        (code = krb5_parse_name(library, principal, &errand->wanted.client)) ||
        (code = krb5_cc_new_unique(library, "MEMORY", NULL, &errand->cache)) ||
        (code = krb5_get_init_creds_opt_alloc(library, &errand->options)) ||
        (code = krb5_get_init_creds_opt_set_out_ccache(library, errand->options, errand->cache)))
        return code;
    krb5_get_init_creds_opt_set_forwardable(errand->options, FALSE);
    krb5_get_init_creds_opt_set_proxiable(errand->options, FALSE);
    krb5_get_init_creds_opt_set_renew_life(errand->options, 0);
    krb5_get_init_creds_opt_set_canonicalize(errand->options, FALSE);
    return krb5_get_init_creds_keytab(library, &errand->login, errand->wanted.client,
                                      errand->keytab, 0, NULL, errand->options);
}

static krb5_error_code get_ticket(Errand *errand, const char *service)
{
    krb5_context library = errand->library;
    krb5_error_code code = 0;
    if ((code = krb5_parse_name(library, service, &errand->wanted.server)) ||
        (code = krb5_get_credentials(library, 0, errand->cache, &errand->wanted, &errand->granted)))
        return code;
    return krb5_marshal_credentials(library, errand->granted, &errand->packed);
}

static void errand_clear(Errand *errand)
{
    krb5_context library = errand->library;
    krb5_free_data(library, errand->packed);
    krb5_free_creds(library, errand->granted);
    krb5_free_cred_contents(library, &errand->wanted);
    krb5_free_cred_contents(library, &errand->login);
    krb5_get_init_creds_opt_free(library, errand->options);
    if (errand->cache)
        krb5_cc_destroy(library, errand->cache);
    if (errand->keytab)
        krb5_kt_close(library, errand->keytab);
    krb5_free_context(library);
}

Ticket kdc_fetch(const char *keytab, const char *principal, const char *service, GError **error)
{
    Errand errand = {0};
    Ticket ticket = {0};
    krb5_error_code code = 0;
    if ((code = krb5_init_context(&errand.library)) ||
        (code = log_in(&errand, keytab, principal)) || (code = get_ticket(&errand, service))) {
        const char *cause = krb5_get_error_message(errand.library, code);
        error_set(error, ERR_STORAGE, "%s", cause);
        krb5_free_error_message(errand.library, cause);
    } else {
        ticket.bytes = g_bytes_new(errand.packed->data, errand.packed->length);
        ticket.ends_at = (int64_t)(uint32_t)errand.granted->times.endtime * G_USEC_PER_SEC;
    }
    if (errand.library)
        errand_clear(&errand);
    return ticket;
}
