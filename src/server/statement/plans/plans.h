/* Statements on resource plans. A change is on disk before it takes effect or is acknowledged. */
#pragma once

#include "server/run/stages.h"

extern const StatementType plans_statement;
