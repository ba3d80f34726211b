/* Queries and firings for the status page, as JSON. Each needs a viewer, and hides what SQL would.
 */
#pragma once

#include "server/web/request.h"

/* One step of a search of history. */
void queries_serve_history(Request *request);

/* A page of the live queries. */
void queries_serve_live(Request *request);

/* One query, live or ended, with its profile. */
void queries_serve_one(Request *request);

/* The newest rows of history, and the newest firings. */
void queries_serve_recent(Request *request);
