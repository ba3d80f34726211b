/* Expressions that the catalog keeps as text: those of constraints and of policies. */
#pragma once

#include "base/column.h"

/* Adds the names in an expression, folded, as the keys of an object. */
void stored_gather_names(const char *text, json_t *names);

/* Whether a value of that type may stand for one of a column. */
bool stored_suits(DataType value, DataType column);
