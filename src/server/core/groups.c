#include "server/core/groups.h"

#include <errno.h>
#include <glib-unix.h>
#include <grp.h>
#include <pwd.h>

#include "base/text.h"

#define FIRST_BUFFER 1024

static void add_group_name(GStrvBuilder *names, gid_t id)
{
    for (size_t size = FIRST_BUFFER;; size *= 2) {
        g_autofree char *buffer = g_malloc(size);
        struct group entry;
        struct group *found = NULL;
        if (getgrgid_r(id, &entry, buffer, size, &found) == ERANGE)
            continue;
        if (found && g_utf8_validate(found->gr_name, -1, NULL))
            g_strv_builder_add(names, found->gr_name);
        return;
    }
}

char **groups_of_user(const char *user)
{
    /* Names match in any case here, and the system's are nearly always in lower case. */
    g_autofree char *folded = text_fold(user);
    g_autofree struct passwd *account = g_unix_get_passwd_entry(user, NULL);
    if (!account && !g_str_equal(folded, user))
        account = g_unix_get_passwd_entry(folded, NULL);

    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_autofree gid_t *ids = NULL;
    int count = 0;
    while (account && getgrouplist(account->pw_name, account->pw_gid, ids, &count) < 0)
        ids = g_renew(gid_t, ids, count);
    for (int i = 0; ids && i < count; i++)
        add_group_name(names, ids[i]);
    return g_strv_builder_end(names);
}
