/*
 * Users' groups: the system's, and the directory's. Look-ups run on threads, and their answers are
 * kept, so that a directory that is slow or down holds up nobody whom it has lately answered for.
 */
#pragma once

#include "server/core/auth/directory.h"
#include "server/core/auth/passwords.h"
#include "server/core/server.h"

typedef struct RollCall RollCall;

typedef enum {
    GROUPS_FOR_SESSION, /* which keeps them for long, so new ones are worth a moment's wait */
    GROUPS_FOR_REQUEST, /* an answer within its grace serves at once */
} GroupsUse;

Roster *roster_new(Server *server);

/* Every roll call must have been freed. */
void roster_free(Roster *roster);

/*
 * Shares the directory, if groups come from one, and the accounts that it is not asked about.
 * Either may be NULL. Earlier answers are forgotten, unless the directory is down.
 */
void roster_configure(Roster *roster, Directory *directory, Passwords *local);

/* If the roll call is pending on return, `wake` is made active when it has ended. */
RollCall *roster_ask(Roster *roster, const char *user, GroupsUse use, struct event *wake);

/* The last answer, however old, or NULL. It may choose a pool, but never a right. */
char **roster_recall(const Roster *roster, const char *user);

bool roll_call_is_pending(const RollCall *roll_call);

/* They live as long as the roll call. NULL with ERR_TIMEOUT for an outage, or else ERR_DENIED. */
char **roll_call_groups(const RollCall *roll_call, GError **error);

/* It may be pending. */
void roll_call_free(RollCall *roll_call);
