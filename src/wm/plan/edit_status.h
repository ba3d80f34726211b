/* Statements that move plans between DISABLED, ENABLED and ACTIVE. Called through edit_apply. */
#pragma once

#include "wm/plan/edit.h"

bool edit_status_enable(Edit *edit, const Command *command, GError **error);
bool edit_status_activate(Edit *edit, const Command *command, GError **error);
bool edit_status_disable(Edit *edit, const Command *command, GError **error);
bool edit_status_replace(Edit *edit, const Command *command, GError **error);
bool edit_status_enable_management(Edit *edit, const Command *command, GError **error);
bool edit_status_disable_management(Edit *edit, const Command *command, GError **error);

/* A copy of a plan as ENABLE would leave it, its automatic pool cut down. NULL if it is invalid. */
Plan *edit_enabled_copy(const Plan *plan, PlanHost host, GError **error);

/* The first free name of the form NAME_old_N. */
char *edit_archive_name(const Edit *edit, const char *name, GError **error);
