/* Calls to Trino's coordinator, with the retries that its client protocol asks for. */
#pragma once

#include "base/json.h"
#include "exec/cluster.h"

typedef struct Trino Trino;

/* The cluster must outlive it. */
Trino *trino_new(const Cluster *cluster, GError **error);
void trino_free(Trino *trino);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trino, trino_free)

/* For all later calls. A value that is NULL or empty adds nothing. */
bool trino_add_header(Trino *trino, const char *name, const char *value, GError **error);

/*
 * These take a path, or a URL of which only the path and query count, so that no answer can lead
 * the credentials to another host. A POST that may have arrived is never repeated.
 */
json_t *trino_get(Trino *trino, const char *target, GError **error);
json_t *trino_post(Trino *trino, const char *target, const char *body, GError **error);

/* Gives the status of an answer that says done, over already (409) or unknown (404, 410); or 0. */
long trino_put(Trino *trino, const char *target, const char *body, GError **error);

/* One brief try each, whatever comes of it. The first gives NULL unless that goes well. */
json_t *trino_peek(Trino *trino, const char *target);
void trino_delete(Trino *trino, const char *target);

/* The error for an answer that breaks the protocol. Returns false. */
bool trino_nonsense(GError **error, const char *what);
