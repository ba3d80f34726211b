/* EXPLAIN ROUTE: the pool that a user's queries go to, and why. */
#pragma once

#include "server/statement/stages.h"

extern const StatementType explain_route_statement;
