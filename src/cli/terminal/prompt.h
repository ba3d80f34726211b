/* Reads statements from a terminal and runs them. */
#pragma once

#include "cli/shell/script.h"

/*
 * Returns at !quit, at the end of input, at a signal other than Ctrl-C, or when aborted. It is a
 * failure to leave with a connection that was lost.
 */
ScriptEnd prompt_run(Shell *shell);
