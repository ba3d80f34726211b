#include "server/wire/session_calls.h"

#include "base/error.h"
#include "base/log.h"
#include "config.h"
#include "server/core/audit.h"
#include "server/core/auth/belonging.h"
#include "server/core/defaults.h"
#include "server/core/manner.h"
#include "server/wire/login.h"

/* Hive's answer for the names of columns, databases and tables. */
#define NAME_LENGTH 128
#define CLOSES_PER_STEP 8

static void read_configuration(Call *call)
{
    const HsOpenSessionRequest *request = call->request;
    opening_configure(call->product, request->configuration, &call->error);
}

static bool await_configuration(Call *call)
{
    const Client *client = call->client;
    if (!call->product) {
        call->product =
            opening_new(defaults_variables(client->server->defaults, client->on_impala_port));
        call->free_product = (GDestroyNotify)opening_free;
    }
    return call_do(call, read_configuration, call->is_heavy);
}

static bool ask_for_groups(Call *call, GError **error)
{
    const HsOpenSessionRequest *request = call->request;
    const Client *client = call->client;
    Opening *opening = call->product;
    if (request->protocol < PROTOCOL_V6)
        return error_set(error, ERR_UNSUPPORTED,
                         "The client is too old: the server needs protocol V6 or later");
    Claimant claimant = {client->user ? client->user : request->username, client->channel->do_as};
    if (!opening_identify(opening, claimant, client->server->settings, error))
        return false;
    if (call->error) {
        g_propagate_error(error, g_steal_pointer(&call->error));
        return false;
    }
    call->roll_call =
        roster_ask(client->server->roster, opening->user, GROUPS_FOR_SESSION, client->wake);
    return true;
}

static void start_opening(Call *call, GError **error)
{
    Client *client = call->client;
    char **groups = roll_call_groups(call->roll_call, error);
    Session *session =
        groups ? session_open(client->server, &client->seat, call->product, groups, error) : NULL;
    if (!session)
        return;
    call->opening = session_ref(session);
    session->wake = client->wake;
    session->protocol = ((const HsOpenSessionRequest *)call->request)->protocol;
}

/* Over HTTP the password may have passed on the directory's grace, which opens no session. */
static bool await_password(Call *call, GError **error)
{
    const HsOpenSessionRequest *request = call->request;
    const Channel *channel = call->client->channel;
    if (!call->client->server->gate)
        return true;
    if (channel->mode == CHANNEL_BARE)
        return call_check_password(call, request->username, request->password, error);
    return !channel_is_http(channel) || !channel->password ||
           call_check_password(call, channel->user, channel->password, error);
}

static void record_refusal(const Call *call, const GError *error)
{
    const Opening *opening = call->product;
    if (error_code(error) == ERR_DENIED || error_code(error) == ERR_TIMEOUT)
        audit_session(&(Session){.user = opening->user,
                                 .proxy = opening->proxy,
                                 .server = call->client->server},
                      "LOGIN_FAILED", call->client->seat.address, error->message);
}

/* Holds the call until there is call->opening, or an error. */
static bool await_opening(Call *call, GError **error)
{
    if (!await_password(call, error))
        return false;
    if (*error)
        return true;
    if (!await_configuration(call))
        return false;
    if (call->roll_call || ask_for_groups(call, error)) {
        if (roll_call_is_pending(call->roll_call))
            return false;
        start_opening(call, error);
    }
    if (*error)
        record_refusal(call, *error);
    return true;
}

static void record_login(const Client *client, const Session *session)
{
    const char *transport = client->channel->mode == CHANNEL_BARE ? "NOSASL" : "SASL";
    g_autofree char *detail = audit_login_detail(
        client->method ? client->method : "none",
        channel_is_http(client->channel) ? "HTTP" : transport, client->principal);
    audit_session(session, "LOGIN", client->seat.address, detail);
    belonging_note(session);
}

/* Hive 4's JDBC driver does not connect without the first, and the second is nullsAreSortedHigh. */
static void describe_server(HsOpenSessionReply *reply, const Session *session)
{
    bool low_nulls = session && manner_of(session->variables).low_nulls;
    const char *const settings[][2] = {
        {"hive.server2.thrift.resultset.default.fetch.size", G_STRINGIFY(WIRE_DEFAULT_FETCH_ROWS)},
        {NULLS_LAST_SETTING, low_nulls ? "false" : "true"},
    };
    reply->__isset_configuration = TRUE;
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        g_hash_table_insert(reply->configuration, g_strdup(settings[i][0]),
                            g_strdup(settings[i][1]));
}

bool call_open_session(Call *call)
{
    const HsOpenSessionRequest *request = call->request;
    g_autoptr(GError) error = NULL;
    if (!call->opening && !await_opening(call, &error))
        return false;
    if (call->opening && call->opening->pending_lookups)
        return false;
    if (call->opening) {
        payer_follow(&call->client->payer, call->opening, NULL);
        if (!payer_may_work(&call->client->payer, call->is_heavy ? URGENCY_NONE : URGENCY_SMALL))
            return false;
    }
    if (call->opening && (error = g_steal_pointer(&call->opening->open_error)))
        session_close(call->client->server->sessions, call->opening, "its session did not open");

    wire_auto HsOpenSessionReply *reply = g_object_new(HS_TYPE_OPEN_SESSION_REPLY, NULL);
    reply->protocol = CLAMP(request->protocol, 0, PROTOCOL_V10);
    describe_server(reply, call->opening);
    reply->__isset_session = !error;
    if (error) {
        log_warning("A session was refused: %s", error->message);
    } else if (call->opening) {
        call_write_handle(reply->session->id, &call->opening->handle);
        record_login(call->client, call->opening);
    }
    return call_reply(call, reply, reply->status, error);
}

/* The session itself is closed as the call ends, even if its client has gone. */
bool call_close_session(Call *call)
{
    g_autoptr(GError) error = NULL;
    Session *session =
        call_find_session(call, ((HsSessionRequest *)call->request)->session, &error);
    if (session && !call->closing)
        call->closing = session_ref(session);
    for (int closed = 0; session && session->operations.length; closed++) {
        if (closed == CLOSES_PER_STEP)
            return call_yield(call);
        session_close_operation(call->client->server->sessions,
                                g_queue_peek_tail(&session->operations), SESSION_CLOSED);
    }
    return call_reply_status(call, error);
}

static const char *info_text(int32_t type)
{
    switch (type) {
    case INFO_SERVER_NAME:
    case INFO_DBMS_NAME:
        return PACKAGE_NAME;
    case INFO_DBMS_VERSION:
        return PACKAGE_VERSION;
    case INFO_KEYWORDS:
        /* JDBC's getSQLKeywords: words beyond the standard's that a tool must quote as names. */
        return "ANTI,DIV,ILIKE,IREGEXP,LIMIT,MINUS,QUALIFY,REGEXP,RLIKE,SEMI";
    default:
        return NULL;
    }
}

bool call_get_info(Call *call)
{
    const HsInfoRequest *request = call->request;
    g_autoptr(GError) error = NULL;
    const char *text = info_text(request->info_type);
    bool is_length = request->info_type == INFO_MAX_COLUMN_NAME ||
                     request->info_type == INFO_MAX_SCHEMA_NAME ||
                     request->info_type == INFO_MAX_TABLE_NAME;
    if (call_find_session(call, request->session, &error) && !text && !is_length)
        error_set(&error, ERR_UNSUPPORTED, "GetInfo type %d is not supported", request->info_type);

    /* Clients fail to read a reply that has no value, even one that reports an error. */
    wire_auto HsInfoReply *reply = g_object_new(HS_TYPE_INFO_REPLY, NULL);
    if (is_length && !error)
        g_object_set(reply->info, "length", (gint64)NAME_LENGTH, NULL);
    else
        g_object_set(reply->info, "text", error ? "" : text, NULL);
    return call_reply(call, reply, reply->status, error);
}

bool call_set_client_info(Call *call)
{
    const HsClientInfoRequest *request = call->request;
    g_autoptr(GError) error = NULL;
    Session *session = call_find_session(call, request->session, &error);
    const char *application = g_hash_table_lookup(request->configuration, "ApplicationName");
    if (session && application) {
        /* This much is enough for a longer one to be refused. */
        g_autofree char *start = g_strndup(application, MAX_ROUTING_BYTES + 1);
        session_set_variable(session, APPLICATION_VARIABLE, start, &error);
    }
    return call_reply_status(call, error);
}
