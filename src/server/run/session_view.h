/* The rows of SYS.WM_SESSIONS. */
#pragma once

#include "base/json.h"
#include "server/core/session.h"

json_t *session_view_row(const Session *session, int64_t now);
