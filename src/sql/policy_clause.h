/* The grammar's action for the expression of a row filter or a column mask. */
#pragma once

#include "sql/parse.h"

#define MAX_POLICY_BYTES 16384

/* Reads on to the bracket that closes `opening`. What lies between becomes the statement's value.
 */
bool policy_clause_read(Parse *parse, Token opening);
