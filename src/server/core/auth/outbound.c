#include "server/core/auth/outbound.h"

#include <errno.h>
#include <unistd.h>

#include "base/error.h"
#include "base/kerberos/principal.h"
#include "server/core/auth/keeper.h"
#include "storage/remote/stores.h"
#include "storage/remote/tickets.h"

static bool check_service(const Settings *settings, const char *setting, const char *principal,
                          const char *usual, GError **error)
{
    if (!*principal)
        return true;
    if (!g_regex_match_simple("^[\\w.-]{1,64}/[\\w.-]{1,255}(@[\\w.-]{1,255})?$", principal,
                              G_REGEX_RAW, 0))
        return error_set(error, ERR_INVALID, "%s must be a principal such as %s/_HOST@REALM",
                         setting, usual);
    if (!*settings->kerberos_keytab || !*settings->kerberos_principal)
        return error_set(error, ERR_INVALID, "%s needs kerberos_keytab and kerberos_principal",
                         setting);
    return access(settings->kerberos_keytab, R_OK) == 0 ||
           error_set(error, ERR_INVALID, "kerberos_keytab: cannot read %s: %s",
                     settings->kerberos_keytab, g_strerror(errno));
}

bool outbound_check(const Settings *settings, GError **error)
{
    if (!*settings->metastore_principal &&
        !g_str_equal(settings->metastore_protection, "authentication"))
        return error_set(error, ERR_INVALID, "metastore_protection needs metastore_principal");
    if (*settings->webhdfs_principal && *settings->webhdfs_user)
        return error_set(error, ERR_INVALID,
                         "webhdfs_user is set, but with webhdfs_principal HDFS knows the server as "
                         "its kerberos_principal");
    return check_service(settings, "metastore_principal", settings->metastore_principal, "hive",
                         error) &&
           check_service(settings, "webhdfs_principal", settings->webhdfs_principal, "HTTP", error);
}

static void add_services(GPtrArray *services, const char *principal, char *const *urls)
{
    for (; *principal && *urls; urls++)
        g_ptr_array_add(services, tickets_service(principal, *urls));
}

void outbound_configure(Server *server)
{
    const Settings *settings = server->settings;
    g_autoptr(GPtrArray) services = g_ptr_array_new_with_free_func(g_free);
    add_services(services, settings->metastore_principal, settings->metastore_uri);
    add_services(services, settings->webhdfs_principal, settings->webhdfs_url);
    g_autoptr(Stores) stores = stores_current();
    for (guint i = 0; stores && i < stores->roots->len; i++) {
        const Address *root = &g_array_index(stores->roots, Address, i);
        g_autofree char *node =
            g_str_has_suffix(root->scheme, "webhdfs") ? stores_named_node(root) : NULL;
        add_services(services, settings->webhdfs_principal, (char *[]){node, NULL});
    }
    if (!server->keeper && !services->len)
        return;
    if (!server->keeper)
        server->keeper = keeper_new();
    g_ptr_array_add(services, NULL);
    g_autofree char *principal = principal_expand_host(settings->kerberos_principal, NULL);
    keeper_configure(server->keeper, settings->kerberos_keytab, principal,
                     (char **)services->pdata);
}
