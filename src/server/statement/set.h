/* SET: shows or changes one of a session's variables. */
#pragma once

#include "server/run/stages.h"

extern const StatementType set_statement, set_reset;
