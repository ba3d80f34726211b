/* The calls that Impala adds to HiveServer2's. Each is a CallHandler. */
#pragma once

#include "server/wire/call.h"

bool call_ping(Call *call);
bool call_close_with_count(Call *call);
bool call_get_log(Call *call);
