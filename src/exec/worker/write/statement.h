/* Carries out all the WriteSpecs of one statement. */
#pragma once

#include "exec/protocol.h"
#include "exec/worker/runtime/runner.h"

/*
 * `relations` are those of the request's scans, and `loaded` is what load_relation gave, if any.
 * `reply` gets the changes for the server to commit. A call after a failure starts afresh.
 */
bool statement_write(Runner *runner, const ExecuteRequest *request, const GPtrArray *relations,
                     json_t *loaded, JobReply *reply, GError **error);
