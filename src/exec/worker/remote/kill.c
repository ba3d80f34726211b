#include "exec/worker/remote/kill.h"

#include "exec/worker/remote/cursor.h"

#define FIRST_REFUSAL 400

static bool kill_one(Trino *trino, const char *id, const char *reason, int *killed, GError **error)
{
    if (!cursor_is_id(id))
        return trino_nonsense(error, "a query's id is unreadable");
    g_autofree char *path = g_strconcat("/v1/query/", id, "/killed", NULL);
    long status = trino_put(trino, path, reason, error);
    *killed += status && status < FIRST_REFUSAL;
    return status != 0;
}

static bool is_wanted(const RecallRequest *request, const json_t *query)
{
    const char *token = json_text_of(json_object_get(query, "session"), "traceToken");
    if (!token || json_text_is(query, "state", "FINISHED") ||
        json_text_is(query, "state", "FAILED"))
        return false;
    return request->way == RECALL_BY_TOKEN ? g_str_equal(token, request->key)
                                           : *request->key && g_str_has_prefix(token, request->key);
}

static bool kill_found(Trino *trino, const RecallRequest *request, int *killed, GError **error)
{
    g_autoptr(json_t) queries = trino_get(trino, "/v1/query", error);
    if (!queries)
        return false;
    if (!json_is_array(queries))
        return trino_nonsense(error, "the list of queries is not a list");
    for (size_t i = 0; i < json_array_size(queries); i++) {
        const json_t *query = json_array_get(queries, i);
        if (is_wanted(request, query) &&
            !kill_one(trino, json_text_of(query, "queryId"), request->reason, killed, error))
            return false;
    }
    return true;
}

/* Trino lets a user kill that user's own queries. */
static const char *killer_of(const RecallRequest *request)
{
    if (request->user)
        return request->user;
    return request->cluster->login ? request->cluster->login : "penstock";
}

JobReply *remote_kill(const RecallRequest *request, GError **error)
{
    g_autoptr(Trino) trino = trino_new(request->cluster, error);
    if (!trino || !trino_add_header(trino, "X-Trino-User", killer_of(request), error))
        return NULL;
    g_autoptr(JobReply) reply = job_reply_new(REPLY_KILLED);
    bool done = request->way == RECALL_BY_ID
                    ? kill_one(trino, request->key, request->reason, &reply->killed, error)
                    : kill_found(trino, request, &reply->killed, error);
    return done ? g_steal_pointer(&reply) : NULL;
}
