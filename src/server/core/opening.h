/* What a client asks of a new session: its user, database and variables. */
#pragma once

#include "base/settings.h"
#include "server/core/variables.h"

#define ANONYMOUS "anonymous"
#define MAX_USER_BYTES 256

/* Who a call comes from. Either name may be NULL, and then rules nothing out. */
typedef struct {
    const char *login;
    const char *do_as;
} Claimant;

/* Any thread may configure it. */
typedef struct {
    char *database;
    Variables *variables;
    char *user;  /* at first the one that the configuration asks to act for, or NULL */
    char *proxy; /* as a session's */
} Opening;

/* Takes over the variables that it starts with. */
Opening *opening_new(Variables *variables);

/* It takes the settings that name a user out of the configuration. */
bool opening_configure(Opening *opening, GHashTable *configuration, GError **error);

/* Then this settles both names, even if it refuses them. */
bool opening_identify(Opening *opening, Claimant claimant, const Settings *settings,
                      GError **error);
void opening_free(Opening *opening);
