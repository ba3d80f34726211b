/* Statements that change roles and grants. A change is on disk, and in force, when it is answered.
 */
#pragma once

#include "server/run/stages.h"

extern const StatementType grants_statement;
