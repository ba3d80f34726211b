/* Statements that list roles and grants, with Hive's columns. */
#pragma once

#include "server/run/stages.h"

extern const StatementType show_all_roles, show_current_roles, show_role_grant, show_grant;

/* With the columns that dbt-spark reads. */
extern const StatementType show_grants;
