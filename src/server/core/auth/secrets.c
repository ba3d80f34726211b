#include "server/core/auth/secrets.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/log.h"
#include "server/core/auth/gate.h"
#include "server/core/auth/negotiation.h"
#include "server/core/auth/roster.h"
#include "server/core/auth/tls.h"
#include "server/core/auth/tokens.h"
#include "server/core/proxy.h"
#include "storage/file.h"
#include "storage/path.h"
#include "warehouse/warehouse.h"

static bool check_hidden(const char *setting, const char *path, const Storage *data_dirs,
                         GError **error)
{
    g_autofree char *real = file_real_path(path, NULL);
    if (real && storage_holds(data_dirs, real))
        return error_set(error, ERR_INVALID,
                         "%s: %s is inside data_dirs, where a table could read it", setting, path);
    return true;
}

/* The folder may be yet to come. */
static bool check_cache_hidden(const Settings *settings, const Storage *data_dirs, GError **error)
{
    const char *path = settings->data_cache_dir;
    g_autofree char *parent = g_path_get_dirname(path);
    return !*path || (check_hidden("data_cache_dir", path, data_dirs, error) &&
                      check_hidden("data_cache_dir", parent, data_dirs, error));
}

/* Executors can read the warehouse too. */
static bool check_keytab_hidden(const Server *server, const Settings *settings,
                                const Storage *data_dirs, GError **error)
{
    const char *path = settings->kerberos_keytab;
    g_autofree char *real = file_real_path(path, NULL);
    const char *readable[] = {warehouse_folder(server->warehouse), server->scratch_dir};
    for (size_t i = 0; real && i < G_N_ELEMENTS(readable); i++) {
        if (path_lies_in(real, readable[i]))
            return error_set(error, ERR_INVALID,
                             "kerberos_keytab: %s is inside %s, which executors can read", path,
                             readable[i]);
    }
    return check_hidden("kerberos_keytab", path, data_dirs, error);
}

static bool check_settings(const Settings *settings, GError **error)
{
    g_autofree char *mode = g_strjoinv(", ", settings->authentication);
    bool trusts = settings_has_method(settings, "none");
    bool has_file = settings_has_method(settings, "file");
    if (trusts && settings->authentication[1])
        return error_set(
            error, ERR_INVALID,
            "authentication: none lets everyone in, so it cannot stand beside a method");
    if (!trusts && !*settings->admins)
        return error_set(error, ERR_INVALID,
                         "With authentication = %s, admins must be set, or every user would be one",
                         mode);
    if (g_str_equal(settings->authorization, "on") && !*settings->admins)
        return error_set(error, ERR_INVALID,
                         "With authorization = on, admins must be set, or every user would be one");
    if (trusts && *settings->password_file)
        return error_set(error, ERR_INVALID,
                         "password_file is set, but authentication = none checks no password");
    if (has_file && !*settings->password_file)
        return error_set(error, ERR_INVALID,
                         "With authentication = file, password_file must be set");
    if (!has_file && *settings->password_file)
        log_warning("password_file is not used, as authentication is %s", mode);
    const char *service = settings->pam_service;
    if (settings_has_method(settings, "pam") && (!*service || strchr(service, '/')) &&
        access(service, R_OK))
        return error_set(error, ERR_INVALID, "pam_service: cannot read '%s': %s", service,
                         g_strerror(errno));
    return true;
}

bool secrets_load(Server *server, const Settings *settings, const Storage *data_dirs,
                  GError **error)
{
    if (!check_settings(settings, error) ||
        !check_hidden("password_file", settings->password_file, data_dirs, error) ||
        !proxy_check_settings(settings, error) ||
        !check_hidden("ldap_service_password_file", settings->ldap_service_password_file, data_dirs,
                      error) ||
        !check_hidden("token_file", settings->token_file, data_dirs, error) ||
        !check_hidden("openlineage_token_file", settings->openlineage_token_file, data_dirs,
                      error) ||
        !check_hidden("trino_password_file", settings->trino_password_file, data_dirs, error) ||
        !check_hidden("s3_credentials_file", settings->s3_credentials_file, data_dirs, error) ||
        !check_keytab_hidden(server, settings, data_dirs, error) ||
        !check_cache_hidden(settings, data_dirs, error) ||
        !check_hidden("tls_key", settings->tls_key, data_dirs, error))
        return false;
    g_autoptr(Passwords) passwords = NULL;
    if (settings_has_method(settings, "file") &&
        !(passwords = passwords_load(settings->password_file, error))) {
        g_prefix_error(error, "password_file: ");
        return false;
    }
    g_autoptr(Directory) directory = NULL;
    if (!directory_load(settings, server->directory, &directory, error))
        return false;
    g_autoptr(Tokens) tokens = NULL;
    if (*settings->token_file && !(tokens = tokens_load(settings->token_file, error))) {
        g_prefix_error(error, "token_file: ");
        return false;
    }
    g_autoptr(Service) service = NULL;
    if (settings_has_method(settings, "kerberos") &&
        !(acceptors_prepare(error) && (service = service_load(settings, server->state_dir, error))))
        return false;
    Tls *tls = NULL;
    if ((*settings->tls_certificate || *settings->tls_key) && !(tls = tls_load(settings, error)))
        return false;

    g_clear_pointer(&server->tokens, tokens_free);
    server->tokens = g_steal_pointer(&tokens);
    tls_free(server->tls);
    server->tls = tls;
    if (!server->gate && !settings_has_method(settings, "none"))
        server->gate = gate_new(server);
    if (server->gate)
        gate_configure(server->gate, passwords, directory);
    if (!server->roster)
        server->roster = roster_new(server);
    roster_configure(server->roster, *settings->ldap_group_base ? directory : NULL, passwords);
    directory_unref(server->directory);
    server->directory = g_steal_pointer(&directory);
    if (service && !server->negotiator)
        server->negotiator = negotiator_new(server);
    if (service)
        negotiator_configure(server->negotiator, service);
    return true;
}
