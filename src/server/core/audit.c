#include "server/core/audit.h"

#include "base/error.h"
#include "base/text.h"
#include "server/core/history.h"

static json_t *field(const char *bytes)
{
    if (!bytes)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(bytes, -1);
    g_autofree char *shown = text_shorten(valid, MAX_KEPT_BYTES);
    return json_string(shown);
}

static void record(Server *server, const char *user, const char *proxy, const char *event,
                   const char *object, const char *detail)
{
    g_autofree char *kept_object = redact_message(object, NULL);
    history_record(server->history, RECORD_AUDIT,
                   json_pack("{sI so ss so so so}", "event_time", (json_int_t)g_get_real_time(),
                             "user_name", field(user), "event", event, "object", field(kept_object),
                             "detail", field(detail), "proxy_user", field(proxy)));
}

void audit_record(Server *server, const char *user, const char *event, const char *object,
                  const char *detail)
{
    g_autofree char *kept = redact_message(detail, NULL);
    record(server, user, NULL, event, object, kept);
}

void audit_session(const Session *session, const char *event, const char *object,
                   const char *detail)
{
    g_autofree char *kept = redact_message(detail, NULL);
    audit_kept(session, event, object, kept);
}

void audit_kept(const Session *session, const char *event, const char *object, const char *detail)
{
    record(session->server, session->user, session->proxy, event, object, detail);
}

void audit_if_denied(Server *server, const char *user, const char *proxy, const GError *error,
                     const Redacted *statement)
{
    if (!error || error_code(error) != ERR_DENIED)
        return;
    g_autofree char *message = redact_message(error->message, statement->secrets);
    g_autofree char *detail = g_strjoin("\n", message, statement->text, NULL);
    record(server, user, proxy, "DENIED", NULL, detail);
}

char *audit_login_detail(const char *method, const char *transport, const char *principal)
{
    return g_strdup_printf("authentication=%s, %s%s%s", method, transport, principal ? ", " : "",
                           principal ? principal : "");
}
