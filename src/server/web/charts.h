/* The pools' series over hours and days, as JSON. Any user may see them. */
#pragma once

#include "server/web/request.h"

void charts_serve(Request *request);
