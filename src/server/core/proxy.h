/* Proxy users: who may act for whom. Every name here is folded, and a refusal is ERR_DENIED. */
#pragma once

#include "base/settings.h"

bool proxy_check_settings(const Settings *settings, GError **error);

/* Whether a session's setting of this canonical name says whom to act for. */
bool proxy_is_setting(const char *name);

/* Whether it may act for anyone at all, which takes no look-up. */
bool proxy_check_listed(const Settings *settings, const char *proxy, const char *user,
                        GError **error);

/* `groups`, in any case, and `is_admin` are the user's. */
bool proxy_check(const Settings *settings, const char *proxy, const char *user, char **groups,
                 bool is_admin, GError **error);
