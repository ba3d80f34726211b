/* CREATE SCHEDULE and DROP SCHEDULE. */
#pragma once

#include "server/statement/stages.h"

extern const StatementType schedules_statement;
