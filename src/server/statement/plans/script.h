/* Reads a plan from a script of plan statements, by running it where no other plan is. */
#pragma once

#include "wm/plan/edit.h"

/*
 * The one plan that the script leaves, with the status that it gives it. Of `edit` it reads the
 * plans that LIKE names, and adds notices. An error has its line and column in the script.
 */
Plan *script_read_plan(const char *script, Edit *edit, GError **error);
