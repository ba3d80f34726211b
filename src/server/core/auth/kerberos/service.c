#include "server/core/auth/kerberos/service.h"

#include <gssapi/gssapi_ext.h>
#include <gssapi/gssapi_krb5.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/kerberos/principal.h"
#include "base/log.h"

#define REPLAY_FILE "kerberos-replays"

bool service_acquire(const Service *service, const char *principal, gss_OID_set mechanisms,
                     gss_cred_id_t *credentials, GError **error)
{
    gss_key_value_element_desc places[] = {{"keytab", service->keytab},
                                           {"rcache", service->replay_cache}};
    gss_key_value_set_desc store = {G_N_ELEMENTS(places), places};
    gss_name_t name = GSS_C_NO_NAME;
    OM_uint32 minor = 0;
    OM_uint32 major = GSS_S_COMPLETE;
    if (principal)
        major = gss_import_name(&minor, &(gss_buffer_desc){strlen(principal), (void *)principal},
                                GSS_KRB5_NT_PRINCIPAL_NAME, &name);
    if (major == GSS_S_COMPLETE)
        major = gss_acquire_cred_from(&minor, name, GSS_C_INDEFINITE, mechanisms, GSS_C_ACCEPT,
                                      &store, credentials, NULL, NULL);
    gss_release_name(&(OM_uint32){0}, &name);
    return major == GSS_S_COMPLETE || gssapi_fail(major, minor, error);
}

/* The principal with its host and its realm, if the keytab has its key. */
static char *find_key(const Service *service, const char *setting, const char *pattern,
                      GError **error)
{
    g_autofree char *principal = principal_expand_host(pattern, NULL);
    gss_cred_id_t credentials = GSS_C_NO_CREDENTIAL;
    gss_name_t name = GSS_C_NO_NAME;
    OM_uint32 minor = 0;
    if (!service_acquire(service, principal, gss_mech_set_krb5, &credentials, error)) {
        g_prefix_error(error, "%s: kerberos_keytab cannot serve %s: ", setting, principal);
        return NULL;
    }
    gss_inquire_cred(&minor, credentials, &name, NULL, NULL, NULL);
    g_autofree char *whole = gssapi_name_text(name);
    gss_release_name(&minor, &name);
    gss_release_cred(&minor, &credentials);
    if (whole && g_regex_match_simple("^[^/@]+/[^/@]+@[^/@]+$", whole, G_REGEX_RAW, 0))
        return g_steal_pointer(&whole);
    error_set(error, ERR_INVALID, "%s: expected SERVICE/HOST@REALM, not '%s'", setting, pattern);
    return NULL;
}

static bool read_protections(Service *service, char *const *names, GError **error)
{
    bool are_known = *names != NULL;
    for (; *names; names++) {
        are_known &= protection_named(*names) != 0;
        service->protections |= protection_named(*names);
    }
    return are_known || error_set(error, ERR_INVALID,
                                  "kerberos_qop takes a list of auth, auth-int and auth-conf");
}

static bool read_principals(Service *service, const Settings *settings, GError **error)
{
    service->principal =
        find_key(service, "kerberos_principal", settings->kerberos_principal, error);
    if (!service->principal)
        return false;
    const char *http = settings->kerberos_http_principal;
    service->http_principal = *http ? find_key(service, "kerberos_http_principal", http, error)
                                    : g_strconcat("HTTP", strchr(service->principal, '/'), NULL);
    return service->http_principal != NULL;
}

Service *service_load(const Settings *settings, const char *state_dir, GError **error)
{
    if (!*settings->kerberos_keytab || !*settings->kerberos_principal) {
        error_set(
            error, ERR_INVALID,
            "With authentication = kerberos, kerberos_keytab and kerberos_principal must be set");
        return NULL;
    }
    struct stat keytab;
    if (stat(settings->kerberos_keytab, &keytab) == 0 && keytab.st_mode & S_IROTH)
        log_warning("Anyone may read kerberos_keytab, and with it log in as any user");
    g_autoptr(Service) service = g_atomic_rc_box_new(Service);
    *service = (Service){.keytab = g_strconcat("FILE:", settings->kerberos_keytab, NULL),
                         .replay_cache = g_strconcat("file2:", state_dir, "/" REPLAY_FILE, NULL),
                         .cookie_key = handle_new(),
                         .cookie_seconds = settings->kerberos_cookie_lifetime / 1000};
    if (!read_protections(service, settings->kerberos_qop, error) ||
        !read_principals(service, settings, error))
        return NULL;
    service->names = short_names_parse(settings->kerberos_auth_to_local,
                                       strchr(service->principal, '@') + 1, error);
    if (service->names)
        return g_steal_pointer(&service);
    g_prefix_error(error, "kerberos_auth_to_local: ");
    return NULL;
}

Service *service_ref(Service *service)
{
    return g_atomic_rc_box_acquire(service);
}

static void service_clear(void *data)
{
    Service *service = data;
    g_free(service->principal);
    g_free(service->http_principal);
    g_free(service->keytab);
    g_free(service->replay_cache);
    g_clear_pointer(&service->names, short_names_free);
}

void service_unref(Service *service)
{
    g_atomic_rc_box_release_full(service, service_clear);
}

bool service_identify(const Service *service, gss_name_t client, Proof *proof, GError **error)
{
    proof->principal = gssapi_name_text(client);
    if (!proof->principal)
        return error_set(error, ERR_DENIED, "the ticket names nobody");
    proof->user = short_names_apply(service->names, proof->principal, error);
    return proof->user != NULL;
}

void proof_clear(Proof *proof)
{
    g_free(proof->principal);
    g_free(proof->user);
    g_free(proof->acts_for);
    *proof = (Proof){0};
}
