/* KILL QUERY, KILL QUERIES and MOVE QUERY. They wait for nothing, so they work when all is full. */
#pragma once

#include "server/run/stages.h"

extern const StatementType incidents_kill, incidents_move;
