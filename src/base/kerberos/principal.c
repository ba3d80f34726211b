#include "base/kerberos/principal.h"

#include <glib.h>
#include <netdb.h>
#include <string.h>

#define PLACEHOLDER "/_HOST"

static void *find_own_name(void *data G_GNUC_UNUSED)
{
    const char *name = g_get_host_name();
    struct addrinfo *found = NULL;
    if (strchr(name, '.') ||
        getaddrinfo(name, NULL, &(struct addrinfo){.ai_flags = AI_CANONNAME}, &found))
        return g_strdup(name);
    char *full = g_strdup(found->ai_canonname ? found->ai_canonname : name);
    freeaddrinfo(found);
    return full;
}

char *principal_expand_host(const char *principal, const char *host)
{
    static GOnce own_name = G_ONCE_INIT;
    const char *slash = strchr(principal, '/');
    const char *rest =
        slash && g_str_has_prefix(slash, PLACEHOLDER) ? slash + strlen(PLACEHOLDER) : NULL;
    if (!rest || (*rest && *rest != '@'))
        return g_strdup(principal);
    g_autofree char *lower =
        g_ascii_strdown(host ? host : g_once(&own_name, find_own_name, NULL), -1);
    return g_strdup_printf("%.*s/%s%s", (int)(slash - principal), principal, lower, rest);
}
