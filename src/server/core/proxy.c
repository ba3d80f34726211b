#include "server/core/proxy.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"

#define REFUSAL "Permission denied: %s may not act for %s: "

static bool holds_name(char **names, const char *wanted)
{
    for (; *names; names++) {
        g_autofree char *name = text_fold(*names);
        if (g_str_equal(name, wanted))
            return true;
    }
    return false;
}

static char *name_in(const char *item)
{
    g_autofree char *name = g_strndup(item, strcspn(item, ":"));
    return text_fold(name);
}

/* NULL if the item has no limit. */
static char *group_in(const char *item)
{
    const char *colon = strchr(item, ':');
    return colon ? text_fold(colon + 1) : NULL;
}

/* With NULL for `groups`, whether it has any item. */
static bool is_allowed(const Settings *settings, const char *proxy, char **groups)
{
    for (char **item = settings->proxy_users; *item; item++) {
        g_autofree char *name = name_in(*item);
        g_autofree char *group = group_in(*item);
        if (g_str_equal(name, proxy) && (!groups || !group || holds_name(groups, group)))
            return true;
    }
    return false;
}

bool proxy_check_settings(const Settings *settings, GError **error)
{
    for (char **item = settings->proxy_users; *item; item++) {
        g_autofree char *name = name_in(*item);
        g_autofree char *group = group_in(*item);
        if (!*name || (group && !*group) || strchr(*item, '*'))
            return error_set(error, ERR_INVALID,
                             "proxy_users: expected NAME or NAME:GROUP, with no *, not %s", *item);
        /* In "bi:sales, finance" the second would be a proxy user for everyone. */
        if (!group && item > settings->proxy_users && strchr(item[-1], ':'))
            return error_set(error, ERR_INVALID,
                             "proxy_users: if %s is a group, write NAME:%s; if it is a user who "
                             "may act for anyone, put it first",
                             name, name);
    }
    for (char **item = settings->admin_proxy_users; *item; item++) {
        g_autofree char *name = text_fold(*item);
        if (!is_allowed(settings, name, NULL))
            return error_set(error, ERR_INVALID, "admin_proxy_users: %s is not in proxy_users",
                             name);
    }
    return true;
}

bool proxy_is_setting(const char *name)
{
    return g_str_equal(name, "hive.server2.proxy.user") || g_str_equal(name, "impala.doas.user");
}

bool proxy_check_listed(const Settings *settings, const char *proxy, const char *user,
                        GError **error)
{
    return is_allowed(settings, proxy, NULL) ||
           error_set(error, ERR_DENIED, REFUSAL "it is not in proxy_users", proxy, user);
}

bool proxy_check(const Settings *settings, const char *proxy, const char *user, char **groups,
                 bool is_admin, GError **error)
{
    if (!proxy_check_listed(settings, proxy, user, error))
        return false;
    if (!is_allowed(settings, proxy, groups))
        return error_set(error, ERR_DENIED, REFUSAL "proxy_users limits it to other groups", proxy,
                         user);
    /* With no admins everyone is one, the proxy user too. */
    return !is_admin || !*settings->admins || holds_name(settings->admin_proxy_users, proxy) ||
           error_set(error, ERR_DENIED,
                     REFUSAL "only those in admin_proxy_users may act for an administrator", proxy,
                     user);
}
