/* The start of a statement's life: it is checked, parsed, and handed to the code for its kind. */
#pragma once

#include "server/core/session.h"

/*
 * Takes over `overlaid`: the variables for this statement alone, or NULL for the session's. It may
 * keep a reference to `bytes`. Whatever goes wrong ends the operation.
 */
void dispatch_statement(Server *server, Operation *operation, GByteArray *bytes,
                        Variables *overlaid);
