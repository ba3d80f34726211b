/* Temporary tables lie in the catalog under their session's mark, and end with it. */
#pragma once

#include "base/sponsor.h"
#include "server/core/session.h"

/* The session's mark, which it gets when it first asks. The sponsor will pay for their end. */
int64_t temporaries_mark(Session *session, Sponsor *sponsor);

/* For a session that closes, once its statements are stopped. */
void temporaries_end(Session *session);

/* At start-up, before the warehouse opens and deletes their files: drops those of the last run. */
bool temporaries_clear(const Server *server, GError **error);
