/* Statements that change roles and grants. A change is on disk, and in force, when it is answered.
 */
#pragma once

#include "server/run/stages.h"

extern const StatementType grants_statement;

/* The rest is for privileges.c. */

typedef struct {
    char *path; /* the real one of the statement's URI */
} GrantsState;

GrantsState *grants_state(const Task *task);

/* That each role which the statement gives to or takes from exists. */
bool grants_check_principals(const Task *task, Store *store, GError **error);

void grants_note_nothing_revoked(Task *task, Principal principal, const char *what);
