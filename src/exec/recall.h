/*
 * Ends queries on the cluster that no executor follows any more. Private to src/exec/.
 *
 * Each query's token starts with a prefix that is new at each start of the server. A file of that
 * name in the state folder outlives a crash, and has the next start end whatever bears the prefix.
 */
#pragma once

#include "exec/engine.h"

typedef struct Recalls Recalls;

Recalls *recalls_new(Engine *engine);

/* Those that are not done are left to the next start. */
void recalls_free(Recalls *recalls);

/* Call before the first query on a cluster. Only the first call does anything. */
void recalls_open(Recalls *recalls);

char *recalls_token(const Recalls *recalls, const char *query_id);

/* Copies the request, and gives it the cluster. It is tried until that answers. */
void recalls_send(Recalls *recalls, Cluster *cluster, const RecallRequest *request);

/* Whether one is on its way now. */
bool recalls_are_busy(const Recalls *recalls);
