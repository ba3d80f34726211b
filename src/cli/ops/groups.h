/* A plan's pools as the configuration of Trino's file resource group manager. */
#pragma once

#include "cli/shell/shell.h"

bool groups_print(Shell *shell, const char *plan_name, GError **error);
