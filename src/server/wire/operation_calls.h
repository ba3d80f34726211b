/* The calls that start a statement, follow it, fetch from it and end it. Each is a CallHandler. */
#pragma once

#include "server/wire/call.h"

bool call_execute(Call *call);
bool call_poll(Call *call);
bool call_get_schema(Call *call);
bool call_get_query_id(Call *call);
bool call_cancel(Call *call);
bool call_close_operation(Call *call);
