/* KILL SESSION and KILL SESSIONS. They need no slot, so they work when all is full. */
#pragma once

#include "server/run/stages.h"

extern const StatementType sessions_kill;
