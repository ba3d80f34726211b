/* The reading part of Iceberg's REST catalog API: its paths, statuses and form for errors. */
#pragma once

#include "server/web/request.h"

#define REST_ROOT "/iceberg/"

/* The request must have a viewer. */
void rest_serve(Request *request);

void rest_refuse(Request *request, int status, const char *text);
