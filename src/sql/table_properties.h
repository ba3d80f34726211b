/* The table properties that change an answer or set a limit elsewhere, and could not here. */
#pragma once

#include "sql/statement.h"

/* Only what a statement sets is checked, so that no table that exists stops working. */
bool table_properties_check(const Statement *statement, GError **error);
