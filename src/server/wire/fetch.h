/* FetchResults: an operation's rows, or its log. */
#pragma once

#include "server/wire/call.h"

bool call_fetch(Call *call);
