/* CREATE and DROP TEMPORARY MACRO. */
#pragma once

#include "server/run/stages.h"

extern const StatementType macros_create;
extern const StatementType macros_drop;
