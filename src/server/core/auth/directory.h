/*
 * The LDAP directory, as the settings describe it: whose password is right, and who is in which
 * groups. Any thread may ask. Each question goes to its servers in turn, and blocks.
 */
#pragma once

#include "base/settings.h"

typedef struct Directory Directory;

/* Gives NULL if there is no ldap_url. It is taken to be down if `previous`, which may be NULL, is.
 */
bool directory_load(const Settings *settings, Directory *previous, Directory **directory,
                    GError **error);

/* These three take NULL. */
Directory *directory_ref(Directory *directory);
void directory_unref(Directory *directory);
/* Whether no server answered the last question. */
bool directory_is_down(Directory *directory);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Directory, directory_unref)

/*
 * The folded name that the directory has for this account. ERR_DENIED is a wrong name or password,
 * and ERR_TIMEOUT an outage. A question fails at once if an outage was found after `asked_at`, so
 * that those in line do not each wait it out.
 */
char *directory_log_in(Directory *directory, const char *user, const char *password,
                       int64_t asked_at, GError **error);

/* All the groups of a folded name, or an error. It refuses a name that is only another's alias. */
char **directory_groups(Directory *directory, const char *user, int64_t asked_at, GError **error);
