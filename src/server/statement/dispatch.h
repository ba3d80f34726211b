/* The start of a statement's life: it is checked, parsed, and handed to the code for its kind. */
#pragma once

#include "server/core/session.h"

/* `overlay` has variables for this statement alone. Whatever goes wrong ends the operation. */
void dispatch_statement(Server *server, Operation *operation, const GByteArray *bytes,
                        GHashTable *overlay);
