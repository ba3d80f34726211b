/* The writes that are refused to a user whom a row filter or a column mask restricts. */
#pragma once

#include "sql/write/target.h"

/* That the write can neither destroy nor tell of what the user does not see of its table. */
bool restricted_check(Write *write, WriteKind kind, const QueryNode *query);
