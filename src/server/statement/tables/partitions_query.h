/* SHOW PARTITIONS with WHERE, ORDER BY or LIMIT, as a query over the partitions' names. */
#pragma once

#include "server/run/stages.h"

/* Sets Findings.query. */
bool partitions_query_write(Task *task, const GPtrArray *names, GError **error);

/* A stage: runs that query, if there is one, for the client. */
void partitions_query_ask(Task *task, Errand *errand);
