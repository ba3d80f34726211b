#include "server/run/session_view.h"

#include "base/redact.h"
#include "wm/run/route.h"

/* As for the idle_session_timeout, one with a statement under way is not idle. */
static int64_t idle_ms(const Session *session, int64_t now)
{
    int64_t active_at = session->used_at;
    for (const GList *link = session->operations.tail; link && active_at < now; link = link->prev) {
        const Operation *operation = link->data;
        active_at = MAX(active_at, operation_has_ended(operation) ? operation->asked_at : now);
    }
    return (now - active_at) / 1000;
}

json_t *session_view_row(const Session *session, int64_t now)
{
    g_autofree char *given = route_unquote(variables_get(session->variables, APPLICATION_VARIABLE));
    g_autofree char *application = redact_message(given, NULL);
    return json_pack(
        "{sI ss ss? ss sI si si sI ss?}", "session_id", (json_int_t)session_shown_id(session),
        "user_name", session->user, "application", application, "client_address", session->address,
        "idle_ms", (json_int_t)idle_ms(session, now), "open_operations",
        (int)session->operations.length, "connections", (int)g_slist_length(session->connections),
        "open_time", (json_int_t)session->open_time, "proxy_user", session->proxy);
}
