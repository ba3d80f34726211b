/* Who asks: all that, with the grants, decides what a statement may see. Any thread may hold one.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    char *user;   /* folded */
    char *groups; /* a JSON array of folded names, which SQLite can join with */
    bool admin;
    bool guarded;         /* authorization is on, and the user is no administrator */
    int64_t session;      /* whose temporary tables it sees, or 0 */
    bool skips_metastore; /* it sees only what is the server's own */
    char *admins;         /* if guarded, that setting in the form of `groups`; else NULL */
} Viewer;

/* `admins` is the setting, for one whom grants restrict, and otherwise NULL. */
Viewer *viewer_new(const char *user, char *const *groups, bool admin, char *const *admins);
void viewer_free(Viewer *viewer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Viewer, viewer_free)

/* A copy that sees no temporary tables. It borrows its parts. */
Viewer viewer_without_session(const Viewer *viewer);

/* Whether its `admins` has its user or one of its groups. */
bool viewer_is_among_admins(const Viewer *viewer);
