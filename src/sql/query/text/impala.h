/* The spellings that mean something else in Impala. */
#pragma once

#include "sql/query/text/rewrite.h"

/* For a query whose words have been classified. */
void impala_respell(Rewritten *query);
