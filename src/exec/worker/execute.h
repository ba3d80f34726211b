/* The work of an executor or a reader: binds an analysis to its tables and runs it. */
#pragma once

#include "exec/protocol.h"
#include "exec/worker/runtime/runner.h"

JobReply *execute_query(Runner *runner, const ExecuteRequest *request, GError **error);
JobReply *execute_inspection(Runner *runner, const InspectRequest *request, GError **error);

/*
 * Gives back what a request used. It runs after the reply, so that no client waits for it.
 * `analysis` is the one that ran, or NULL.
 */
void execute_tidy(Runner *runner);
