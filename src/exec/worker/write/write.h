/* Carries out a WriteSpec: makes its files in the staging folder, and describes them. */
#pragma once

#include "exec/protocol.h"
#include "exec/worker/runtime/runner.h"

/* Registers the functions that writes call. */
bool write_set_up(Duck *duck, GError **error);

/*
 * `sql` is the request's query, bound to its tables. The files are synced, and `reply` gets the
 * change for the server to commit. A call after a failure starts afresh.
 */
bool write_run(Runner *runner, const ExecuteRequest *request, const char *sql, JobReply *reply,
               GError **error);
