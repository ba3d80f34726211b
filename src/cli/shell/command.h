/* The ! commands. Each takes one line, from its "!". */
#pragma once

#include "cli/shell/script.h"

/* The statement that the command stands for, or NULL if it is one for command_run. */
char *command_as_sql(const char *line);

/* The errors of a script that it ran have been reported, and do not set *error. */
ScriptEnd command_run(Shell *shell, const char *line, GError **error);

/* Appends each command's name, which is static. */
void command_list_names(GPtrArray *names);
