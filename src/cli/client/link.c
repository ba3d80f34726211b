#include "cli/client/link.h"

#include "base/error.h"
#include "cli/client/poster.h"
#include "cli/client/socket.h"
#include "hs2/bytes.h"
#include "hs2/channel.h"
#include "hs2/rowset.h"

/* A reply has at least one whole row, so it can be far larger than any request. */
#define MAX_REPLY_BYTES (1U << 30)
#define MAX_SASL_REPLY_BYTES 65536
#define NO_STATUS (-1)

struct Link {
    const Target *target;
    Codec *codec;
    /* It has one of these until it breaks. */
    Socket *socket;
    Poster *poster;
    Initiator *initiator; /* this and the next are NULL unless Kerberos wraps the frames */
    GByteArray *wrapped;  /* what has come of them */
    Channel channel;
    MessageHeader call;
};

GQuark link_remote_error_quark(void)
{
    return g_quark_from_static_string("penstock-remote-error");
}

/* Spark sends a stack trace, which would push the message off the screen. */
static char *without_java_frames(const char *message)
{
    g_autoptr(GRegex) frame =
        g_regex_new("\\n\\t++(at [^\\s(]++\\(|\\.\\.\\. \\d++ more|Suppressed: )[^\\n]*+",
                    G_REGEX_RAW, 0, NULL);
    char *text = g_regex_replace_literal(frame, message, -1, 0, "", 0, NULL);
    return g_strchomp(text ? text : g_strdup(message));
}

bool link_remote_error(GError **error, const char *message, const char *sqlstate, int code)
{
    g_autofree char *text = without_java_frames(message ? message : "The server gave no reason");
    g_set_error(error, REMOTE_ERROR, 0, "%s (state=%s,code=%d)", text, sqlstate ? sqlstate : "",
                code);
    return false;
}

static void disconnect(Link *link)
{
    g_clear_pointer(&link->socket, socket_free);
    g_clear_pointer(&link->poster, poster_free);
}

bool link_is_broken(const Link *link)
{
    return !link->socket && !link->poster;
}

bool link_break(Link *link, const char *cause, GError **error)
{
    g_autofree char *address = target_address(link->target);
    disconnect(link);
    /* The first call opens the session, which to the user is part of connecting. */
    return error_set(error, ERR_PROTOCOL, "%s %s: %s",
                     link->call.sequence > 1 ? "Lost the connection to" : "Could not connect to",
                     address, cause);
}

static bool send_credentials(Link *link, gint64 until, GError **error)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    g_string_append(g_string_append_c(plain, '\0'), link->target->user);
    g_string_append(g_string_append_c(plain, '\0'), link->target->password);
    g_autoptr(GByteArray) out = g_byte_array_new();
    sasl_append(out, SASL_START, "PLAIN", strlen("PLAIN"));
    sasl_append(out, SASL_COMPLETE, plain->str, plain->len);
    return socket_send(link->socket, out, until, error);
}

static bool receive_at_least(Link *link, size_t length, gint64 until, GError **error)
{
    while (link->channel.input->len < length)
        if (!socket_receive(link->socket, link->channel.input, until, error))
            return false;
    return true;
}

/* Gives what the server says next in the login, and whether that ends it. */
static GBytes *receive_challenge(Link *link, gint64 until, bool *is_last, GError **error)
{
    GByteArray *input = link->channel.input;
    if (!receive_at_least(link, SASL_HEADER, until, error))
        return NULL;
    uint8_t status = input->data[0];
    guint length = bytes_get_u32(input->data + 1);
    uint8_t lowest = link->initiator ? SASL_OK : SASL_BAD;
    if (status < lowest || status > SASL_COMPLETE || length > MAX_SASL_REPLY_BYTES) {
        error_set(error, ERR_PROTOCOL, "the answer is not HiveServer2's SASL handshake");
        return NULL;
    }
    if (!receive_at_least(link, SASL_HEADER + length, until, error))
        return NULL;
    *is_last = status == SASL_COMPLETE;
    if (!*is_last && status != SASL_OK) {
        error_set(error, ERR_DENIED, "the server refused the login: %.*s", (int)length,
                  (const char *)input->data + SASL_HEADER);
        return NULL;
    }
    GBytes *challenge = g_bytes_new(input->data + SASL_HEADER, length);
    g_byte_array_remove_range(input, 0, SASL_HEADER + length);
    return challenge;
}

static bool log_in_by_password(Link *link, gint64 until, GError **error)
{
    bool is_last = false;
    if (!send_credentials(link, until, error))
        return false;
    g_autoptr(GBytes) answer = receive_challenge(link, until, &is_last, error);
    return answer != NULL;
}

static bool exchange_tokens(Link *link, gint64 until, GError **error)
{
    g_autoptr(GBytes) challenge = g_bytes_new(NULL, 0);
    g_autoptr(GByteArray) out = g_byte_array_new();
    sasl_append(out, SASL_START, "GSSAPI", strlen("GSSAPI"));
    for (bool is_last = false; !is_last;) {
        g_autoptr(GByteArray) response = g_byte_array_new();
        Bytes bytes = {g_bytes_get_data(challenge, NULL), g_bytes_get_size(challenge)};
        if (!initiator_step(link->initiator, bytes, response, error))
            return false;
        sasl_append(out, initiator_protection(link->initiator) ? SASL_COMPLETE : SASL_OK,
                    response->data, response->len);
        if (!socket_send(link->socket, out, until, error))
            return false;
        g_byte_array_set_size(out, 0);
        g_bytes_unref(challenge);
        if (!(challenge = receive_challenge(link, until, &is_last, error)))
            return false;
    }
    return initiator_protection(link->initiator) ||
           error_set(error, ERR_DENIED, "the server did not prove who it is");
}

static bool log_in_by_kerberos(Link *link, gint64 until, GError **error)
{
    link->initiator =
        initiator_new(link->target->principal, NULL, link->target->protections, error);
    if (!link->initiator || !exchange_tokens(link, until, error))
        return false;
    if (initiator_protection(link->initiator) == PROTECT_LOGIN) {
        g_clear_pointer(&link->initiator, initiator_free);
        return true;
    }
    /* What came with the server's last word is wrapped too. */
    link->wrapped = link->channel.input;
    link->channel.input = g_byte_array_new();
    link->channel.mode = CHANNEL_UNWRAPPED;
    return true;
}

static bool handshake(Link *link, gint64 until, GError **error)
{
    return link->target->principal ? log_in_by_kerberos(link, until, error)
                                   : log_in_by_password(link, until, error);
}

bool link_refused_login(const GError *error)
{
    return strstr(error->message, ": the server refused the login:") != NULL;
}

Link *link_open(const Target *target, Codec *codec, GError **error)
{
    g_autoptr(Link) link = g_new(Link, 1);
    *link = (Link){.target = target, .codec = codec, .call.type = T_CALL};
    channel_init(&link->channel);
    link->channel.mode = target->sasl ? CHANNEL_FRAMED : CHANNEL_BARE;
    link->channel.max_message = MAX_REPLY_BYTES;

    g_autoptr(GError) fault = NULL;
    gint64 until = target_deadline(link->target);
    if (target->http)
        link->poster = poster_new(target, MAX_REPLY_BYTES, &fault);
    else
        link->socket = socket_connect(target, until, &fault);
    if (!link_is_broken(link) && (!target->sasl || handshake(link, until, &fault)))
        return g_steal_pointer(&link);
    link_break(link, fault ? fault->message : "it cannot be written to", error);
    return NULL;
}

void link_free(Link *link)
{
    disconnect(link);
    g_clear_pointer(&link->initiator, initiator_free);
    g_clear_pointer(&link->wrapped, g_byte_array_unref);
    channel_clear(&link->channel);
    g_free(link);
}

static bool send_message(Link *link, GByteArray *message, GError **error)
{
    if (link->poster)
        return poster_send(link->poster, message, link->channel.input, error);
    g_autoptr(GByteArray) frames = link->wrapped ? g_byte_array_new() : NULL;
    return (!frames || initiator_put_frames(link->initiator, (Bytes){message->data, message->len},
                                            frames, error)) &&
           socket_send(link->socket, frames ? frames : message, target_deadline(link->target),
                       error);
}

bool link_send(Link *link, const char *method, void *request, GError **error)
{
    link->call.method = (char *)method;
    link->call.sequence++;
    if (link_is_broken(link))
        return link_break(link, "it failed earlier", error);

    g_autoptr(GByteArray) out = g_byte_array_new();
    bool is_framed = link->channel.mode == CHANNEL_FRAMED;
    if (is_framed)
        g_byte_array_set_size(out, FRAME_HEADER);
    codec_write(link->codec, out, &link->call, request);
    /* The server would hang up without a word. */
    if (out->len > WIRE_MAX_MESSAGE)
        return error_set(error, ERR_LIMIT, "The statement is over the limit of %u MB",
                         WIRE_MAX_MESSAGE >> 20);
    if (is_framed)
        bytes_set_u32(out->data, out->len - FRAME_HEADER);
    g_autoptr(GError) fault = NULL;
    return send_message(link, out, &fault) ||
           link_break(link, fault ? fault->message : "it cannot be written to", error);
}

bool link_await(const Link *link)
{
    if (link->poster)
        return poster_await(link->poster);
    return link->channel.input->len > link->channel.consumed || socket_await_input(link->socket);
}

static bool receive_more(Link *link, GError **error)
{
    GByteArray *wrapped = link->wrapped;
    if (!socket_receive(link->socket, wrapped ? wrapped : link->channel.input,
                        target_deadline(link->target), error))
        return false;
    while (wrapped && wrapped->len >= FRAME_HEADER) {
        guint length = bytes_get_u32(wrapped->data);
        if (length > MAX_REPLY_BYTES)
            return error_set(error, ERR_PROTOCOL, "the frame is over the size limit");
        if (wrapped->len - FRAME_HEADER < length)
            break;
        if (!initiator_take_frame(link->initiator, (Bytes){wrapped->data + FRAME_HEADER, length},
                                  link->channel.input, error))
            return false;
        g_byte_array_remove_range(wrapped, 0, FRAME_HEADER + length);
    }
    return true;
}

static bool receive_message(Link *link, Message *message, GError **error)
{
    if (link->poster && !poster_receive(link->poster, error))
        return false;
    ScanResult result = SCAN_INCOMPLETE;
    while ((result = channel_next(&link->channel, message, NULL, error)) == SCAN_INCOMPLETE) {
        if (link->poster)
            return error_set(error, ERR_PROTOCOL, "the reply is cut short");
        if (!receive_more(link, error))
            return false;
    }
    return result != SCAN_BAD;
}

/* Leaves the codec at the body of the reply to the last call. */
static bool receive_header(Link *link, MessageHeader *header, GError **error)
{
    Message message = {0};
    if (!receive_message(link, &message, error))
        return false;
    bool readable = codec_read_header(link->codec, message.bytes, message.length, header, error);
    g_autofree char *method = g_steal_pointer(&header->method);
    if (!readable)
        return false;
    if ((header->type != T_REPLY && header->type != T_EXCEPTION) || message.mistyped_container ||
        header->sequence != link->call.sequence || g_strcmp0(method, link->call.method) != 0)
        return error_set(error, ERR_PROTOCOL, "the answer is not a reply to %s", link->call.method);
    return true;
}

/* Thrift's own messages, such as "missing field", do not say what is at fault. */
static bool break_on_reply(Link *link, const GError *fault, GError **error)
{
    bool explained = fault && fault->domain == PENSTOCK_ERROR;
    return link_break(link, explained ? fault->message : "the reply is malformed", error);
}

static bool check_status(Link *link, const HsStatus *status, GError **error)
{
    if (status->code == NO_STATUS)
        return link_break(link, "the reply has no status", error);
    return status->code == STATUS_SUCCESS || status->code == STATUS_SUCCESS_WITH_INFO ||
           link_remote_error(error, status->error_message, status->sql_state, status->error_code);
}

bool link_call(Link *link, const char *method, void *request, void *reply, GError **error)
{
    if (!link_send(link, method, request, error))
        return false;
    MessageHeader header = {0};
    g_autoptr(GError) fault = NULL;
    if (!receive_header(link, &header, &fault) ||
        !codec_read_body(link->codec, &header, reply, &fault))
        return break_on_reply(link, fault, error);
    wire_auto HsStatus *status = NULL;
    g_object_get(reply, "status", &status, NULL);
    return check_status(link, status, error);
}

bool link_receive_rows(Link *link, Batch *batch, GError **error)
{
    MessageHeader header = {0};
    g_autoptr(GError) fault = NULL;
    wire_auto HsStatus *status = g_object_new(HS_TYPE_STATUS, NULL);
    status->code = NO_STATUS;
    if (!receive_header(link, &header, &fault) ||
        !rowset_read(link->codec, &header, status, batch, &fault))
        return break_on_reply(link, fault, error);
    return check_status(link, status, error);
}
