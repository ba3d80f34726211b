/*
 * Grants on the way to Trino. It reads our catalog as one user, whoever asked, so the tables of a
 * query are checked here. The analysis lists those that the user may read.
 */
#pragma once

#include "base/viewer.h"
#include "exec/protocol.h"
#include "exec/worker/remote/trino.h"
#include "store/store.h"

/* For an analyzer, inside a transaction. */
json_t *remote_readable_tables(Store *store, const Viewer *viewer);

/* Before the query is submitted: asks Trino which tables it would scan. */
bool remote_check_plan(Trino *trino, const ForwardRequest *request, GError **error);

/* Before any of its result is passed on: a plan omits tables of which it needs only the columns. */
bool remote_check_references(Trino *trino, const ForwardRequest *request, const char *id,
                             GError **error);
