#include "metastore/call.h"

#include <stdatomic.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "metastore/link.h"
#include "metastore/settings.h"
#include "storage/remote/work.h"

#define PASSING_PATIENCE_MS 1000
#define SLOW_US (500 * G_TIME_SPAN_MILLISECOND)
#define RESPITE_US (30 * G_TIME_SPAN_SECOND)
#define VERSION_1 (-0x7fff0000)
#define MAX_SHOWN 300

enum { MESSAGE_CALL = 1, MESSAGE_REPLY, MESSAGE_EXCEPTION };
enum { EXCEPTION_MESSAGE = 1, EXCEPTION_TYPE };
enum { UNKNOWN_METHOD = 1 };

/* Counts the times that a metastore was given up for the next. */
static atomic_uint failovers;
static _Atomic int64_t respite_until;

MetastoreCall metastore_call_of(const char *method, Asking asking)
{
    return (MetastoreCall){.method = method, .asking = asking, .arguments = g_byte_array_new()};
}

MetastoreCall metastore_call_on(const char *method, Asking asking, const char *database,
                                const char *table)
{
    MetastoreCall call = metastore_call_of(method, asking);
    thrift_field_text(call.arguments, 1, database);
    thrift_field_text(call.arguments, 2, table);
    return call;
}

void metastore_call_clear(MetastoreCall *call)
{
    g_clear_pointer(&call->arguments, g_byte_array_unref);
    g_clear_pointer(&call->result, json_decref);
    g_clear_pointer(&call->bytes, g_byte_array_unref);
}

/* Sets *kind to that of the answer's message. */
static bool exchange(MetastoreCall *call, MetastoreLink *link, int64_t *kind)
{
    g_autoptr(GByteArray) message = g_byte_array_new();
    thrift_put_integer(message, VERSION_1 + MESSAGE_CALL, sizeof(int32_t));
    thrift_put_string(message, call->method);
    thrift_put_integer(message, 0, sizeof(int32_t));
    thrift_put_stop(g_byte_array_append(message, call->arguments->data, call->arguments->len));
    if (!metastore_link_send(link, message))
        return false;
    call->is_in_doubt = true;
    ThriftIn *in = &link->in;
    *kind = thrift_take_integer(in, sizeof(int32_t)) - VERSION_1;
    in->is_broken |= *kind != MESSAGE_REPLY && *kind != MESSAGE_EXCEPTION;
    thrift_take_string(in);
    thrift_take_integer(in, sizeof(int32_t));
    size_t start = in->at;
    if (!(call->result = thrift_take(in, THRIFT_STRUCT)))
        return false;
    call->bytes = g_byte_array_remove_range(g_steal_pointer(&in->bytes), 0, (guint)start);
    call->is_in_doubt = false;
    return true;
}

static bool check_result(MetastoreCall *call, int64_t kind, int tolerated, GError **error)
{
    const json_t *exception = call->result;
    if (kind == MESSAGE_REPLY) {
        if (thrift_get(call->result, tolerated) || metastore_value(call) ||
            !json_object_size(call->result))
            return true;
        exception = json_object_iter_value(json_object_iter(call->result));
    } else {
        call->is_unknown =
            json_integer_value(thrift_get(exception, EXCEPTION_TYPE)) == UNKNOWN_METHOD;
    }
    const char *message = thrift_text(exception, EXCEPTION_MESSAGE);
    g_autofree char *line = message ? g_strndup(message, strcspn(message, "\n")) : NULL;
    g_autofree char *shown = text_shorten(line ? line : "it gives no reason", MAX_SHOWN);
    return error_set(error, ERR_STORAGE, "The metastore refuses %s: %s", call->method, shown);
}

bool metastore_call(MetastoreCall *call, int tolerated, GError **error)
{
    g_autoptr(Metastore) metastore = metastore_current();
    bool is_passing = call->asking == ASK_IN_PASSING;
    if (!metastore || (is_passing && g_get_monotonic_time() < respite_until))
        return error_set(error, ERR_STORAGE, "There is no metastore to ask");
    guint count = g_strv_length(metastore->uris);
    MetastoreLink *link = metastore_link();
    link->is_steadfast = call->asking == ASK_FOR_A_CHANGE;
    link->patience_ms = MIN(metastore->timeout_ms, is_passing ? PASSING_PATIENCE_MS : INT64_MAX);
    const char *uri = NULL;
    int64_t began = g_get_monotonic_time();
    for (guint i = 0, first = failovers; i < count; i++) {
        int64_t kind = 0;
        uri = metastore->uris[(first + i) % count];
        if (metastore_link_open(link, metastore, uri) && exchange(call, link, &kind)) {
            failovers = (first + i) % count;
            int64_t now = g_get_monotonic_time();
            respite_until = is_passing && now - began > SLOW_US ? now + RESPITE_US : 0;
            return check_result(call, kind, tolerated, error);
        }
        metastore_link_close(link);
        if (!link->fault)
            return work_goes_on(error) && error_set(error, ERR_CANCELLED, "Query was cancelled");
        if (link->is_steadfast && call->is_in_doubt)
            break;
    }
    /* One that refuses at once costs nothing to ask again. */
    if (g_get_monotonic_time() - began > link->patience_ms * 1000 / 2)
        respite_until = g_get_monotonic_time() + RESPITE_US;
    return error_set(error, ERR_STORAGE, "Cannot reach the metastore at %s: %s", uri, link->fault);
}
