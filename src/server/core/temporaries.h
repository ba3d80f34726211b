/* Temporary tables lie in the catalog under their session's mark, and end with it. */
#pragma once

#include "server/core/session.h"

/* The session's mark, which it gets when it first asks. */
int64_t temporaries_mark(Session *session);

/* For a session that closes, once its statements are stopped. */
void temporaries_end(const Session *session);

/* At start-up, before the warehouse opens and deletes their files: drops those of the last run. */
bool temporaries_clear(const Server *server, GError **error);
