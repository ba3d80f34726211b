#include "server/wire/impala_profile.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "profile/text.h"
#include "server/core/access.h"
#include "server/core/recap.h"
#include "server/run/profiles.h"

#define NS_PER_US 1000
#define NS_PER_MS 1000000
#define PROFILE_AS_TEXT 0
#define NO_ESTIMATE (-1)
/* Of a reply. A summary, whose operators are bounded, is far smaller. */
#define MAX_PROFILE_BYTES 65536

/* A call's product while it is on a thread. */
typedef struct {
    Recap *recap;
    ProfileLookup *lookup;
} Subject;

static void subject_free(void *data)
{
    Subject *subject = data;
    recap_unref(subject->recap);
    profile_lookup_free(subject->lookup);
    g_free(subject);
}

static Subject *find_subject(Call *call, const HsSessionHandle *session_handle,
                             const HsOperationHandle *handle)
{
    const Session *session = call_find_session(call, session_handle, NULL);
    Handle wanted = call_read_handle(handle->id);
    Recap *recap = NULL;
    if (session && session->last_closed &&
        memcmp(&session->last_closed->handle, &wanted, sizeof wanted) == 0) {
        recap = recap_ref(session->last_closed);
    } else {
        const Operation *operation = call_find_operation(call, handle, &call->error);
        if (!operation)
            return NULL;
        recap = recap_new(operation);
        session = operation->session;
    }
    Server *server = call->client->server;
    g_autoptr(Viewer) viewer = access_viewer(session, server->settings);
    Subject subject = {recap, profile_lookup_new(server, viewer, recap->query_id)};
    return g_memdup2(&subject, sizeof subject);
}

/* `reply` gets the subject or the call's error. */
static bool answer(Call *call, const HsSessionHandle *session, const HsOperationHandle *operation,
                   CallWork reply)
{
    if (call->work != reply && client_reserve(call->client, MAX_PROFILE_BYTES, &call->error)) {
        call->product = find_subject(call, session, operation);
        call->free_product = subject_free;
    }
    return call_do(call, reply, call->product != NULL);
}

/* NULL for a statement that history does not record, which is no error here. */
static json_t *read_profile(const Subject *subject)
{
    return profile_lookup_read(subject->lookup, NULL);
}

static const char *queue_reason(const Recap *recap, const json_t *profile)
{
    return recap->state == OPERATION_WAITING
               ? json_text_of(json_object_get(profile, "query"), "reason")
               : NULL;
}

/* It opens as Impala's does, where tools look for NumModifiedRows. */
static char *profile_as_text(const Subject *subject)
{
    static const char *const states[] = {
        [OPERATION_PREPARING] = "CREATED", [OPERATION_WAITING] = "COMPILED",
        [OPERATION_RUNNING] = "RUNNING",   [OPERATION_FINISHED] = "FINISHED",
        [OPERATION_FAILED] = "EXCEPTION",
    };
    const Recap *recap = subject->recap;
    g_autoptr(json_t) profile = read_profile(subject);
    g_autofree char *status = text_printable(recap->failure ? recap->failure : "OK", -1);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text,
                    "Query (id=%s):\n  Summary:\n    Query State: %s\n    Query Status: %s\n"
                    "    Request Pool: %s\n",
                    recap->query_id, states[recap->state], status,
                    recap->pool_path ? recap->pool_path : "<unmanaged>");
    if (queue_reason(recap, profile))
        g_string_append_printf(text, "    Latest admission queue reason: %s\n",
                               queue_reason(recap, profile));
    if (recap->modified_rows >= 0)
        g_string_append_printf(text, "    NumModifiedRows: %" PRId64 "\n", recap->modified_rows);
    if (profile) {
        g_autoptr(GPtrArray) lines = profile_text(profile);
        g_autofree char *body = text_join(lines, "\n    ");
        g_string_append_printf(text, "  Profile:\n    %s\n", body);
    }
    return text_shorten(text->str, MAX_PROFILE_BYTES);
}

static void reply_with_profile(Call *call)
{
    if (!call->error && ((const HsProfileRequest *)call->request)->format != PROFILE_AS_TEXT)
        error_set(&call->error, ERR_UNSUPPORTED, "Only the profile format STRING is supported");
    g_autofree char *text = call->error ? g_strdup("") : profile_as_text(call->product);
    wire_auto HsTextReply *reply = g_object_new(HS_TYPE_TEXT_REPLY, "text", text, NULL);
    call_reply(call, reply, reply->status, call->error);
}

bool call_get_profile(Call *call)
{
    const HsProfileRequest *request = call->request;
    return answer(call, request->session, request->operation, reply_with_profile);
}

/* How many of the operators from `first` on are the inputs of one at that depth. */
static int count_inputs(const json_t *operators, size_t first, int64_t depth)
{
    int count = 0;
    for (size_t i = first; i < json_array_size(operators); i++) {
        int64_t other = json_integer_of(json_array_get(operators, i), "depth");
        if (other <= depth)
            break;
        count += other == depth + 1;
    }
    return count;
}

/* Takes over the figures. */
static void add_node(GPtrArray *nodes, const char *name, const char *detail, int inputs,
                     HsNodeFigures *figures)
{
    g_autofree char *upper = g_ascii_strup(name ? name : "", -1);
    g_autofree char *label = g_strdup_printf("%02u:%s", nodes->len, upper);
    HsPlanNode *node =
        g_object_new(HS_TYPE_PLAN_NODE, "id", (int)nodes->len, "label", label, "detail",
                     detail ? detail : "", "children", inputs, "hosts", 1, NULL);
    node->__isset_estimated = node->__isset_measured = TRUE;
    g_object_set(node->estimated, "rows", (gint64)NO_ESTIMATE, "memory", (gint64)NO_ESTIMATE, NULL);
    g_ptr_array_add(node->measured, figures);
    g_ptr_array_add(nodes, node);
}

static HsNodeFigures *figures_new(int64_t latency_ns, int64_t cpu_ns, int64_t rows, int64_t memory)
{
    return g_object_new(HS_TYPE_NODE_FIGURES, "latency_ns", latency_ns, "cpu_ns", cpu_ns, "rows",
                        rows, "memory", memory, NULL);
}

/* The root is the whole query, as a write has several trees and memory is known only in all. */
static void add_nodes(GPtrArray *nodes, const Recap *recap, const json_t *profile)
{
    const json_t *row = json_object_get(profile, "query");
    const json_t *operators = json_object_get(profile, "operators");
    add_node(nodes, "query", recap->pool_path, count_inputs(operators, 0, -1),
             figures_new(json_integer_of(row, "execution_ms") * NS_PER_MS,
                         json_integer_of(row, "cpu_ms") * NS_PER_MS,
                         MAX(recap->modified_rows, json_integer_of(row, "rows_returned")),
                         json_integer_of(row, "peak_memory_bytes")));
    for (size_t i = 0; i < json_array_size(operators); i++) {
        const json_t *step = json_array_get(operators, i);
        int64_t ns = json_integer_of(step, "time_us") * NS_PER_US;
        add_node(nodes, json_text_of(step, "name"), json_text_of(step, "table"),
                 count_inputs(operators, i + 1, json_integer_of(step, "depth")),
                 figures_new(ns, ns, json_integer_of(step, "rows_out"), 0));
    }
}

static void reply_with_summary(Call *call)
{
    /* Impala's numbers for them. */
    static const int32_t states[] = {
        [OPERATION_PREPARING] = 1, [OPERATION_WAITING] = 2, [OPERATION_RUNNING] = 3,
        [OPERATION_FINISHED] = 4,  [OPERATION_FAILED] = 6,
    };
    const Subject *subject = call->product;
    wire_auto HsSummaryReply *reply = g_object_new(HS_TYPE_SUMMARY_REPLY, NULL);
    if (subject) {
        g_autoptr(json_t) profile = read_profile(subject);
        const char *reason = queue_reason(subject->recap, profile);
        reply->__isset_summary = reply->summary->__isset_nodes = TRUE;
        reply->summary->state = states[subject->recap->state];
        add_nodes(reply->summary->nodes, subject->recap, profile);
        if (reason)
            g_object_set(reply->summary, "is_queued", TRUE, "queued_reason", reason, NULL);
    }
    call_reply(call, reply, reply->status, call->error);
}

bool call_get_summary(Call *call)
{
    const HsSummaryRequest *request = call->request;
    return answer(call, request->session, request->operation, reply_with_summary);
}
