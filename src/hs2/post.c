#include "hs2/post.h"

#include <string.h>

#include "hs2/wire.h"

#define HEAD_END "\r\n\r\n"
#define THRIFT_TYPE "application/x-thrift"
#define BAD_REQUEST "400 Bad Request"
#define REPLY_START "HTTP/1.1 200 OK\r\nContent-Type: " THRIFT_TYPE "\r\n"
#define LENGTH_FIELD "Content-Length: "
#define LENGTH_DIGITS 10
#define NEGOTIATE "Negotiate"
#define BASIC_CHALLENGE "Basic realm=\"Penstock\", charset=\"UTF-8\""

typedef struct {
    const char *length, *type, *authorization, *encoding, *expect, *connection, *origin;
    const char *cookies;
} Fields;

static bool refuse(Post *post, const char *status, const char *fault)
{
    post->status = status;
    post->fault = fault;
    return false;
}

static bool starts_with(const char *text, const char *word)
{
    return text && g_ascii_strncasecmp(text, word, strlen(word)) == 0;
}

static bool read_field(Post *post, Fields *fields, char *line)
{
    const struct {
        const char *name;
        const char **value;
    } known[] = {
        {"Content-Length", &fields->length},
        {"Content-Type", &fields->type},
        {"Authorization", &fields->authorization},
        {"Transfer-Encoding", &fields->encoding},
        {"Expect", &fields->expect},
        {"Connection", &fields->connection},
        {"Origin", &fields->origin},
    };
    char *colon = line + strcspn(line, ": \t");
    if (*colon != ':' || strpbrk(line, "\r\n"))
        return refuse(post, BAD_REQUEST, "an HTTP header is malformed");
    *colon = '\0';
    const char *value = g_strstrip(colon + 1);
    if (g_ascii_strcasecmp(line, "Cookie") == 0 && strstr(value, POST_LOGIN_COOKIE))
        fields->cookies = value;
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        if (g_ascii_strcasecmp(line, known[i].name) != 0)
            continue;
        /* A proxy in front of us might have believed the other one. */
        if (*known[i].value && !g_str_equal(*known[i].value, value))
            return refuse(post, BAD_REQUEST, "an HTTP header is repeated");
        *known[i].value = value;
    }
    return true;
}

bool post_read_credentials(Post *post, const char *authorization)
{
    size_t length = 0;
    if (post->schemes.takes_tickets && starts_with(authorization, NEGOTIATE " ")) {
        void *token = g_base64_decode(authorization + strlen(NEGOTIATE " "), &length);
        post->token = g_bytes_new_take(token, length);
        return true;
    }
    if (!starts_with(authorization, "Basic "))
        return refuse(post, "401 Unauthorized",
                      post->schemes.takes_tickets
                          ? "the HTTP authorization is neither Negotiate nor Basic"
                          : "the only HTTP authorization here is Basic");
    g_autofree char *pair = (char *)g_base64_decode(authorization + strlen("Basic "), &length);
    const char *colon = length ? memchr(pair, ':', length) : NULL;
    if (!colon || memchr(pair, '\0', length) || !g_utf8_validate(pair, colon - pair, NULL))
        return refuse(post, BAD_REQUEST, "the HTTP Basic credentials are malformed");
    post->user = g_strndup(pair, (size_t)(colon - pair));
    post->password = g_strndup(colon + 1, length - (size_t)(colon + 1 - pair));
    return true;
}

/* A gateway whose wish was lost would give its user its own account's rights. */
bool post_read_do_as(Post *post, const char *query)
{
    g_auto(GStrv) parameters = g_strsplit_set(query, "&;?", -1);
    const char *value = NULL;
    for (char **parameter = parameters; *parameter; parameter++) {
        size_t length = strcspn(g_strdelimit(*parameter, "+", ' '), "=");
        g_autofree char *name = g_uri_unescape_segment(*parameter, *parameter + length, NULL);
        if (!name || g_ascii_strcasecmp(name, "doAs") != 0)
            continue;
        if (value)
            return refuse(post, BAD_REQUEST, "doAs is repeated");
        value = *parameter + length + ((*parameter)[length] == '=');
    }
    g_autofree char *user = value ? g_uri_unescape_string(value, NULL) : NULL;
    if (value && (!user || !g_utf8_validate(user, -1, NULL) || !*g_strstrip(user)))
        return refuse(post, BAD_REQUEST, "doAs must name a user");
    post->do_as = g_steal_pointer(&user);
    return true;
}

static bool read_lines(Post *post, char **lines)
{
    if (!g_str_has_prefix(lines[0], "POST "))
        return refuse(post, "405 Method Not Allowed", "this port takes only POSTs of Thrift calls");
    post->is_last = g_str_has_suffix(lines[0], " HTTP/1.0");
    if (!post->is_last && !g_str_has_suffix(lines[0], " HTTP/1.1"))
        return refuse(post, BAD_REQUEST, "the request is not HTTP/1.1");
    Fields fields = {0};
    for (char **line = lines + 1; *line; line++)
        if (!read_field(post, &fields, *line))
            return false;

    guint64 length = 0;
    if (fields.encoding || !fields.length)
        return refuse(post, "411 Length Required", "the request needs a Content-Length");
    if (!g_ascii_string_to_unsigned(fields.length, 10, 0, G_MAXUINT64, &length, NULL))
        return refuse(post, BAD_REQUEST, "the Content-Length is not a number");
    if (length > WIRE_MAX_MESSAGE)
        return refuse(post, "413 Content Too Large", "the request is over the size limit");
    /* These two keep a web page from using its visitor's way to the server. */
    if (!starts_with(fields.type, THRIFT_TYPE))
        return refuse(post, "415 Unsupported Media Type", "the Content-Type must be " THRIFT_TYPE);
    if (fields.origin)
        return refuse(post, "403 Forbidden", "calls from web pages are not taken");
    post->body_length = length;
    post->expects_continue = !post->is_last && starts_with(fields.expect, "100-continue");
    post->is_last |= starts_with(fields.connection, "close");
    *strrchr(lines[0], ' ') = '\0';
    if (!post_read_do_as(post, lines[0] + strcspn(lines[0], "?")))
        return false;
    if (!fields.authorization || post_read_credentials(post, fields.authorization)) {
        post->cookies = g_strdup(fields.cookies);
        return true;
    }
    g_clear_pointer(&post->do_as, g_free);
    return false;
}

ScanResult post_read_head(Post *post, const uint8_t *bytes, size_t length)
{
    const size_t mark = strlen(HEAD_END);
    size_t from = post->head_length - MIN(post->head_length, mark);
    post->head_length = MIN(length, POST_MAX_HEAD);
    const uint8_t *end = memmem(bytes + from, post->head_length - from, HEAD_END, mark);
    if (!end && length < POST_MAX_HEAD)
        return SCAN_INCOMPLETE;
    if (!end) {
        refuse(post, "431 Request Header Fields Too Large", "the headers are over the size limit");
        return SCAN_BAD;
    }
    size_t text_length = (size_t)(end - bytes);
    post->head_length = text_length + mark;
    if (!text_length || memchr(bytes, '\0', text_length)) {
        refuse(post, BAD_REQUEST, "an HTTP header is malformed");
        return SCAN_BAD;
    }
    g_autofree char *text = g_strndup((const char *)bytes, text_length);
    g_auto(GStrv) lines = g_strsplit(text, "\r\n", -1);
    return read_lines(post, lines) ? SCAN_COMPLETE : SCAN_BAD;
}

size_t post_reply_head_size(const char *headers)
{
    return strlen(REPLY_START LENGTH_FIELD HEAD_END) + strlen(headers) + LENGTH_DIGITS;
}

void post_write_reply_head(GByteArray *reply, const char *headers)
{
    size_t size = post_reply_head_size(headers);
    g_autofree char *head = g_strdup_printf(REPLY_START "%s" LENGTH_FIELD "%*zu" HEAD_END, headers,
                                            LENGTH_DIGITS, reply->len - size);
    memcpy(reply->data, head, size);
}

const char *const *post_challenges(Schemes schemes)
{
    static const char *const both[] = {NEGOTIATE, BASIC_CHALLENGE, NULL};
    static const char *const tickets[] = {NEGOTIATE, NULL};
    if (!schemes.takes_tickets)
        return both + 1;
    return schemes.refuses_passwords ? tickets : both;
}

const char *post_demand(Schemes schemes)
{
    if (!schemes.takes_tickets)
        return "A user and password are needed";
    return schemes.refuses_passwords ? "A Kerberos ticket is needed"
                                     : "A Kerberos ticket, or a user and password, is needed";
}

static void append(GByteArray *out, const char *text)
{
    g_byte_array_append(out, (const uint8_t *)text, (guint)strlen(text));
}

void post_append_continue(GByteArray *out)
{
    append(out, "HTTP/1.1 100 Continue" HEAD_END);
}

void post_append_refusal(GByteArray *out, Schemes schemes, const char *status, const char *text)
{
    g_autoptr(GString) extra =
        g_string_new(g_str_has_prefix(status, "405") ? "Allow: POST\r\n" : "");
    if (g_str_has_prefix(status, "401"))
        for (const char *const *challenge = post_challenges(schemes); *challenge; challenge++)
            g_string_append_printf(extra, "WWW-Authenticate: %s\r\n", *challenge);
    g_autofree char *reply =
        g_strdup_printf("HTTP/1.1 %s\r\n%sConnection: close\r\nContent-Type: text/plain\r\n"
                        "Content-Length: %zu" HEAD_END "%s\n",
                        status, extra->str, strlen(text) + 1, text);
    append(out, reply);
}
