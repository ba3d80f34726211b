/* Calls to Trino's coordinator, with the retries that its client protocol asks for. */
#pragma once

#include "base/json.h"
#include "exec/cluster.h"

typedef struct Http Http;

/* The cluster must outlive it. */
Http *http_new(const Cluster *cluster, GError **error);
void http_free(Http *http);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Http, http_free)

/* For all later calls. A value that is NULL or empty adds nothing. */
bool http_add_header(Http *http, const char *name, const char *value, GError **error);

/*
 * These take a path, or a URL of which only the path and query count, so that no answer can lead
 * the credentials to another host. A POST that may have arrived is never repeated.
 */
json_t *http_get(Http *http, const char *target, GError **error);
json_t *http_post(Http *http, const char *target, const char *body, GError **error);

/* Gives the status of an answer that says done, over already (409) or unknown (404, 410); or 0. */
long http_put(Http *http, const char *target, const char *body, GError **error);

/* One brief try, whatever comes of it. */
void http_delete(Http *http, const char *target);

/* The error for an answer that breaks the protocol. Returns false. */
bool http_nonsense(GError **error, const char *what);
