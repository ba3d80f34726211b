/* Finds the subcommand in a command line, wherever the options stand, and runs it. */
#pragma once

#include <stdbool.h>

bool dispatch_is_wanted(char **argv);

/* Returns the exit code. */
int dispatch_run(char **argv);

/* For --help: the subcommands of a group, or all for NULL. The caller frees it. */
char *dispatch_describe(const char *group);
