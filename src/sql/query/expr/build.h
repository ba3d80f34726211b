/* What the expressions of one query share while they are built: memory, limits and the error. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "base/manner.h"
#include "base/zone.h"

/* The values behind current_user() and its kin. */
typedef struct {
    const char *user;
    const char *database;
    int64_t now; /* an instant */
    const Zone *zone;
    Manner manner;
    const char *proxy; /* who acts for the user, or NULL */
} SessionFacts;

typedef struct {
    SessionFacts facts;
    GError **error;
    GPtrArray *arena;
    GStringChunk *strings;
    size_t bytes_left;         /* of text */
    bool type_too_large;       /* is why no bytes are left */
    bool used_now;             /* the translation holds facts.now, so it cannot be used again */
    bool in_time_travel;       /* where text that becomes a TIMESTAMP must not lose its offset */
    const struct Expr *origin; /* the seconds of the last instant that became a local time */
    unsigned names;            /* made up so far */
} Build;

void build_init(Build *build, SessionFacts facts, size_t max_bytes, GError **error);
void build_clear(Build *build);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Build, build_clear)

/* Takes memory from g_malloc, and frees it with the build. */
void *build_keep(Build *build, void *memory);
#define build_new(build, type, count) ((type *)build_keep(build, g_new0(type, count)))
#define build_copy(build, value) build_keep(build, g_memdup2(&(value), sizeof(value)))

/* A copy that lives as long as the build, and is made only once. NULL gives NULL. */
const char *build_intern(Build *build, const char *text);

/* Text that lives as long as the build. Past its limit, the text is empty and the build is spent.
 */
const char *build_text(Build *build, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* False, with the error, once the build is spent. */
bool build_check(Build *build);
