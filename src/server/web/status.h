/* The present, as the status page shows it. */
#pragma once

#include "server/web/request.h"

/* The pools, their recent CPU, and the oldest of the live queries that its viewer may see. */
void status_serve_now(Request *request);
