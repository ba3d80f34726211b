/* Keeps the groups of those who pass rights on, so that they are known while the user is away. */
#pragma once

#include "server/core/session.h"

/* Call it when a session has opened. */
void belonging_note(const Session *session);

/* Looks them all up again and again, through the server's roster. */
typedef struct Belonging Belonging;
Belonging *belonging_new(Server *server);

/* The clerk and the roster must still be there. */
void belonging_free(Belonging *belonging);
