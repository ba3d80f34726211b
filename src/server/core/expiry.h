/* Ends the sessions and operations that their clients have left behind. */
#pragma once

#include "server/core/session.h"

/* Closes what is overdue, perhaps the session itself, and sets its timer for the next. */
void expiry_review(Session *session);
