/* EXPLAIN ROUTE: the pool that a user's queries go to, and why. */
#pragma once

#include "server/run/stages.h"

extern const StatementType explain_route_statement;
