/* Whom to kill when the queries together use too much of something. Private to src/wm/run/. */
#pragma once

#include "wm/run/state.h"

/* Kills until the rest fit in the server's memory_limit and its spill_limit. */
void shortage_relieve(Scheduler *scheduler, int64_t now);
