#include "hs2/channel.h"

#include "base/error.h"
#include "hs2/bytes.h"
#include "hs2/wire.h"

#define MAX_SASL_PAYLOAD 4096
/* Active Directory puts a user's groups in the ticket, which may then have 48 KB. */
#define MAX_TOKEN_PAYLOAD 65536
#define STRICT_BINARY_FIRST_BYTE 0x80
#define TLS_FIRST_BYTE 0x16
/* An input buffer that grew past this is given back once it is empty. */
#define KEPT_BUFFER 65536

void channel_init(Channel *channel)
{
    *channel = (Channel){.headers = g_string_new(NULL),
                         .input = g_byte_array_new(),
                         .max_message = WIRE_MAX_MESSAGE};
}

static void forget_login(Channel *channel)
{
    g_clear_pointer(&channel->user, g_free);
    g_clear_pointer(&channel->password, g_free);
    g_clear_pointer(&channel->do_as, g_free);
    g_clear_pointer(&channel->token, g_bytes_unref);
    g_clear_pointer(&channel->cookies, g_free);
    g_string_truncate(channel->headers, 0);
}

void channel_clear(Channel *channel)
{
    forget_login(channel);
    g_string_free(channel->headers, TRUE);
    g_byte_array_unref(channel->input);
}

void sasl_append(GByteArray *out, uint8_t status, const void *payload, size_t length)
{
    bytes_append_integer(out, status, 1);
    bytes_append_integer(out, length, 4);
    g_byte_array_append(out, payload, (guint)length);
}

static ScanResult refuse(GError **error, const char *cause)
{
    error_set(error, ERR_PROTOCOL, "%s", cause);
    return SCAN_BAD;
}

static ScanResult refuse_handshake(GByteArray *replies, GError **error, const char *cause)
{
    sasl_append(replies, SASL_BAD, cause, strlen(cause));
    return refuse(error, cause);
}

static ScanResult choose_mode(Channel *channel, uint8_t first, GError **error)
{
    if (first == TLS_FIRST_BYTE)
        return refuse(error, "the client asked for TLS, which this port does not offer");
    if (first == 'P' || first == 'G' || first == 'H') {
        channel->mode = CHANNEL_HTTP_HEAD;
        return SCAN_COMPLETE;
    }
    if (first != SASL_START && first != STRICT_BINARY_FIRST_BYTE)
        return refuse(error, "the client speaks neither SASL nor Thrift's binary protocol");
    channel->mode = first == SASL_START ? CHANNEL_AWAITING_MECHANISM : CHANNEL_BARE;
    return SCAN_COMPLETE;
}

/* The payload is an identity to act as, the user and the password, with a NUL between each. */
static bool read_plain(Channel *channel, const char *payload, size_t length)
{
    const char *end = payload + length;
    const char *first = memchr(payload, '\0', length);
    const char *second = first ? memchr(first + 1, '\0', (size_t)(end - first - 1)) : NULL;
    if (!second || !g_utf8_validate(first + 1, -1, NULL) ||
        memchr(second + 1, '\0', (size_t)(end - second - 1)))
        return false;
    channel->user = g_strdup(first + 1);
    channel->password = g_strndup(second + 1, (size_t)(end - second - 1));
    return true;
}

static ScanResult choose_mechanism(Channel *channel, const char *payload, size_t length,
                                   GByteArray *replies, GError **error)
{
    Schemes schemes = channel->schemes;
    g_autofree char *name = memchr(payload, '\0', length) ? NULL : g_strndup(payload, length);
    if (!schemes.refuses_passwords && g_strcmp0(name, "PLAIN") == 0)
        channel->mode = CHANNEL_AWAITING_CREDENTIALS;
    else if (schemes.takes_tickets && g_strcmp0(name, "GSSAPI") == 0)
        channel->mode = CHANNEL_AWAITING_TOKEN;
    else if (schemes.refuses_passwords)
        return refuse_handshake(replies, error,
                                "the only SASL mechanism here is GSSAPI; log in by Kerberos");
    else
        return refuse_handshake(replies, error,
                                schemes.takes_tickets
                                    ? "the SASL mechanisms here are GSSAPI and PLAIN"
                                    : "the only SASL mechanism here is PLAIN");
    return SCAN_COMPLETE;
}

static ScanResult handshake(Channel *channel, const uint8_t *at, size_t available,
                            GByteArray *replies, GError **error)
{
    if (available < SASL_HEADER)
        return SCAN_INCOMPLETE;
    size_t length = bytes_get_u32(at + 1);
    const char *payload = (const char *)at + SASL_HEADER;
    if (length > (channel->mode == CHANNEL_AWAITING_TOKEN ? MAX_TOKEN_PAYLOAD : MAX_SASL_PAYLOAD))
        return refuse_handshake(replies, error, "the SASL message is over the size limit");
    if (available < SASL_HEADER + length)
        return SCAN_INCOMPLETE;
    channel->consumed += SASL_HEADER + length;

    if (channel->mode == CHANNEL_AWAITING_MECHANISM)
        return choose_mechanism(channel, payload, length, replies, error);
    /* Java marks its last response COMPLETE, and Python OK. */
    bool is_response = at[0] == SASL_OK || at[0] == SASL_COMPLETE;
    if (channel->mode == CHANNEL_AWAITING_TOKEN) {
        if (!is_response)
            return refuse(error, "the client gave up its Kerberos login");
        forget_login(channel);
        channel->token = g_bytes_new(payload, length);
        return SCAN_COMPLETE;
    }
    if (!is_response || !read_plain(channel, payload, length))
        return refuse_handshake(replies, error, "the SASL PLAIN credentials are malformed");
    channel->mode = CHANNEL_FRAMED;
    return SCAN_COMPLETE;
}

static ScanResult read_message(Channel *channel, const uint8_t *at, size_t available,
                               Message *message, GError **error)
{
    size_t limit = channel->max_message;
    size_t header = channel->mode == CHANNEL_FRAMED ? FRAME_HEADER : 0;
    if (available < header)
        return SCAN_INCOMPLETE;
    if (header && (limit = bytes_get_u32(at)) > channel->max_message)
        return refuse(error, "the frame is over the size limit");

    Scan *scan = &channel->scan;
    ScanResult result = scan_message(scan, at + header, MIN(available - header, limit), limit);
    if (header && scan->fault == scan_too_long)
        return refuse(error, "the frame is shorter than its message");
    if (result == SCAN_BAD)
        return refuse(error, scan->fault);
    if (result == SCAN_INCOMPLETE)
        return result;
    if (header && scan->position != limit)
        return refuse(error, "the frame is longer than its message");
    *message = (Message){at + header, scan->position, scan->values, scan->mistyped_container,
                         MESSAGE_THRIFT};
    channel->consumed += header + scan->position;
    *scan = (Scan){0};
    return SCAN_COMPLETE;
}

static ScanResult read_head(Channel *channel, const uint8_t *at, size_t available,
                            GByteArray *replies, GError **error)
{
    Post *post = &channel->post;
    post->schemes = channel->schemes;
    ScanResult result = post_read_head(post, at, available);
    if (result == SCAN_BAD) {
        post_append_refusal(replies, channel->schemes, post->status, post->fault);
        return refuse(error, post->fault);
    }
    if (result == SCAN_INCOMPLETE)
        return result;
    forget_login(channel);
    channel->token = g_steal_pointer(&post->token);
    channel->cookies = g_steal_pointer(&post->cookies);
    channel->do_as = g_steal_pointer(&post->do_as);
    channel->user = g_steal_pointer(&post->user);
    channel->password = g_steal_pointer(&post->password);
    channel->consumed += post->head_length;
    channel->mode = CHANNEL_HTTP_BODY;
    return SCAN_COMPLETE;
}

static ScanResult read_body(Channel *channel, const uint8_t *at, size_t available, Message *message,
                            GByteArray *replies, GError **error)
{
    size_t length = channel->post.body_length;
    Scan *scan = &channel->scan;
    ScanResult result = scan_message(scan, at, MIN(available, length), length);
    if (result == SCAN_INCOMPLETE)
        return result;
    if (result == SCAN_BAD || scan->position != length) {
        const char *fault = result == SCAN_BAD && scan->fault != scan_too_long
                                ? scan->fault
                                : "the Content-Length is not that of the message";
        post_append_refusal(replies, channel->schemes, "400 Bad Request", fault);
        return refuse(error, fault);
    }
    *message = (Message){at, length, scan->values, scan->mistyped_container, MESSAGE_THRIFT};
    channel->consumed += length;
    channel->mode = CHANNEL_HTTP_HEAD;
    channel->post = (Post){.is_last = channel->post.is_last};
    *scan = (Scan){0};
    return SCAN_COMPLETE;
}

static void drop_consumed(Channel *channel)
{
    if (channel->consumed < channel->input->len - channel->consumed)
        return;
    if (channel->consumed == channel->input->len && channel->consumed > KEPT_BUFFER) {
        g_byte_array_unref(channel->input);
        channel->input = g_byte_array_new();
    } else if (channel->consumed) {
        g_byte_array_remove_range(channel->input, 0, (guint)channel->consumed);
    }
    channel->consumed = 0;
}

ScanResult channel_next(Channel *channel, Message *message, GByteArray *replies, GError **error)
{
    for (;;) {
        drop_consumed(channel);
        size_t available = channel_backlog(channel);
        if (!available && (channel->mode != CHANNEL_HTTP_BODY || channel->post.body_length))
            return SCAN_INCOMPLETE;
        const uint8_t *at =
            available ? channel->input->data + channel->consumed : (const uint8_t *)"";
        ScanResult result;
        switch (channel->mode) {
        case CHANNEL_FRAMED:
        case CHANNEL_BARE:
        case CHANNEL_UNWRAPPED:
            return read_message(channel, at, available, message, error);
        case CHANNEL_HTTP_BODY:
            return read_body(channel, at, available, message, replies, error);
        case CHANNEL_HTTP_HEAD:
            result = read_head(channel, at, available, replies, error);
            break;
        case CHANNEL_NEW:
            result = choose_mode(channel, at[0], error);
            break;
        default:
            result = handshake(channel, at, available, replies, error);
        }
        if (result != SCAN_COMPLETE)
            return result;
        if (channel->mode == CHANNEL_FRAMED || channel->mode == CHANNEL_HTTP_BODY ||
            channel->token) {
            *message = (Message){.kind = MESSAGE_LOGIN};
            return result;
        }
    }
}

size_t channel_backlog(const Channel *channel)
{
    return channel->input->len - channel->consumed;
}

Message channel_unfinished(const Channel *channel)
{
    size_t header = channel->mode == CHANNEL_FRAMED ? FRAME_HEADER : 0;
    if (!channel->scan.header_done)
        return (Message){0};
    return (Message){.bytes = channel->input->data + channel->consumed + header,
                     .length = channel_backlog(channel) - header};
}

GByteArray *channel_detach(Channel *channel)
{
    GByteArray *buffer = channel->input;
    channel->input = g_byte_array_append(g_byte_array_new(), buffer->data + channel->consumed,
                                         (guint)channel_backlog(channel));
    channel->consumed = 0;
    return buffer;
}

bool channel_is_http(const Channel *channel)
{
    return channel->mode == CHANNEL_HTTP_HEAD || channel->mode == CHANNEL_HTTP_BODY;
}

static const char *status_of(const GError *refusal)
{
    if (error_code(refusal) == ERR_TIMEOUT)
        return "503 Service Unavailable";
    return error_code(refusal) == ERR_LIMIT ? "429 Too Many Requests" : "401 Unauthorized";
}

void channel_answer_login(const Channel *channel, GByteArray *out, const GError *refusal)
{
    const char *text = refusal ? refusal->message : "";
    if (!channel_is_http(channel))
        sasl_append(out, refusal ? SASL_BAD : SASL_COMPLETE, text, strlen(text));
    else if (refusal)
        post_append_refusal(out, channel->schemes, status_of(refusal), text);
    else if (channel->post.expects_continue)
        post_append_continue(out);
}

void channel_begin_reply(const Channel *channel, GByteArray *reply)
{
    size_t room = channel->mode == CHANNEL_FRAMED ? FRAME_HEADER : 0;
    if (channel_is_http(channel))
        room = post_reply_head_size(channel->headers->str);
    g_byte_array_set_size(reply, (guint)room);
}

void channel_end_reply(const Channel *channel, GByteArray *reply)
{
    if (channel_is_http(channel))
        post_write_reply_head(reply, channel->headers->str);
    else if (channel->mode == CHANNEL_FRAMED)
        bytes_set_u32(reply->data, reply->len - FRAME_HEADER);
}
