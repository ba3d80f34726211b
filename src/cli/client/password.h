/* Asks for a password on the controlling terminal, so that standard input can still be a script. */
#pragma once

#include "cli/client/target.h"

/* Puts the answer in the target. Fails if there is no terminal, or at Ctrl-C. */
bool password_ask(Target *target, GError **error);
