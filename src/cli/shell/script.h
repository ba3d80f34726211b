/* Runs the statements and ! commands of a text in order, and reports their errors. */
#pragma once

#include "cli/shell/shell.h"

#define STANDARD_INPUT "standard input"

typedef enum {
    SCRIPT_DONE,   /* with --force, also when statements failed */
    SCRIPT_QUIT,   /* it said !quit */
    SCRIPT_FAILED, /* it stopped at an error */
    SCRIPT_INTERRUPTED,
    SCRIPT_CUT_OFF, /* the connection failed */
    SCRIPT_ABORTED, /* standard output is gone */
} ScriptEnd;

/*
 * `source` names the file, for errors. It is NULL for text that was typed or given with -e, to
 * which --force does not apply, as in Beeline.
 */
ScriptEnd script_run(Shell *shell, const char *text, const char *source);
ScriptEnd script_run_file(Shell *shell, const char *path);

char *script_read_standard_input(GError **error);

/* Whether typed text stops in the middle of a statement. */
bool script_is_unfinished(const char *text);

/* Whether it opens a connection of its own before anything else. */
bool script_connects_first(const char *text);
