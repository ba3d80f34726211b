/* The rows of SYS.WM_SESSIONS. */
#pragma once

#include "base/json.h"
#include "server/core/session.h"

/* A new array, of the sessions of `owner`, or with NULL of all. */
json_t *session_view_rows(const Sessions *sessions, const char *owner);
