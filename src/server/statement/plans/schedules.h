/* CREATE SCHEDULE and DROP SCHEDULE. */
#pragma once

#include "server/run/stages.h"

extern const StatementType schedules_statement;
