/* Keeps the groups of those who pass rights on, so that they are known while the user is away. */
#pragma once

#include "server/core/session.h"

/* Call it when a session has opened. */
void belonging_note(const Session *session);
