#include "metastore/link.h"

#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/error.h"
#include "base/iowait.h"
#include "base/text.h"
#include "base/units.h"
#include "storage/remote/tickets.h"
#include "storage/remote/work.h"

#define DEFAULT_PORT 9083
/* How soon a kill is seen. */
#define POLL_MS 20
#define READ_BYTES 65536
#define MAX_ANSWER_BYTES (256 * MIB)
#define MAX_CHALLENGE_BYTES 65536
#define MAX_SHOWN 300

enum { SASL_START = 1, SASL_OK, SASL_BAD, SASL_ERROR, SASL_COMPLETE };

static bool fail(MetastoreLink *link, const char *fault)
{
    link->fault = fault;
    return false;
}

static bool fail_with(MetastoreLink *link, const GError *error)
{
    g_free(link->fault_text);
    link->fault_text = g_strdup(error->message);
    link->fault_text[0] = g_ascii_toupper(link->fault_text[0]);
    return fail(link, link->is_steadfast || work_goes_on(NULL) ? link->fault_text : NULL);
}

/* Time is counted in polls, so that a pause of the work takes none. */
static bool await(MetastoreLink *link, short events)
{
    for (int64_t left_ms = link->patience_ms; left_ms > 0; left_ms -= POLL_MS) {
        g_auto(IoWait) wait = iowait_begin();
        if (poll(&(struct pollfd){link->socket, events, 0}, 1, POLL_MS) > 0)
            return true;
        if (!link->is_steadfast && !work_goes_on(NULL))
            return fail(link, NULL);
    }
    return fail(link, "It does not answer within metastore_timeout");
}

static bool receive_some(MetastoreLink *link, GByteArray *into, size_t most)
{
    guint used = into->len;
    if (!await(link, POLLIN))
        return false;
    g_byte_array_set_size(into, used + (guint)most);
    ssize_t count = recv(link->socket, into->data + used, most, 0);
    g_byte_array_set_size(into, used + (guint)MAX(count, 0));
    link->has_heard |= count > 0;
    if (count > 0 || (count < 0 && (errno == EAGAIN || errno == EINTR)))
        return true;
    if (!link->sasl && !link->has_heard)
        return fail(link, "It closed the connection; for Kerberos, set metastore_principal");
    return fail(link, count ? g_strerror(errno) : "It closed the connection");
}

/* Replaces what `into` holds. */
static bool receive_all(MetastoreLink *link, GByteArray *into, size_t length)
{
    g_byte_array_set_size(into, 0);
    while (into->len < length)
        if (!receive_some(link, into, MIN(length - into->len, READ_BYTES)))
            return false;
    return true;
}

static bool receive_frame(MetastoreLink *link, GByteArray *frame, size_t most)
{
    if (!receive_all(link, frame, sizeof(uint32_t)))
        return false;
    uint32_t length = (uint32_t)thrift_take_integer(&(ThriftIn){.bytes = frame}, sizeof length);
    return length <= most ? receive_all(link, frame, length)
                          : fail(link, "It sends a frame that is too large");
}

static bool receive(ThriftIn *in)
{
    MetastoreLink *link = (MetastoreLink *)in;
    if (in->bytes->len > MAX_ANSWER_BYTES)
        return fail(link, "Its answer has over 256 MB");
    if (!link->sasl)
        return receive_some(link, in->bytes, READ_BYTES);
    g_autoptr(GByteArray) frame = g_byte_array_new();
    g_autoptr(GError) error = NULL;
    return receive_frame(link, frame, MAX_ANSWER_BYTES) &&
           (initiator_take_frame(link->sasl, (Bytes){frame->data, frame->len}, in->bytes, &error) ||
            fail_with(link, error));
}

static bool send_all(MetastoreLink *link, const GByteArray *bytes)
{
    for (size_t done = 0; done < bytes->len;) {
        if (!await(link, POLLOUT))
            return false;
        ssize_t count = send(link->socket, bytes->data + done, bytes->len - done, MSG_NOSIGNAL);
        if (count < 0 && errno != EAGAIN && errno != EINTR)
            return fail(link, g_strerror(errno));
        done += (size_t)MAX(count, 0);
    }
    return true;
}

void metastore_link_close(MetastoreLink *link)
{
    if (link->socket >= 0)
        close(link->socket);
    link->socket = -1;
    link->uri = NULL;
    link->has_heard = false;
    g_clear_pointer(&link->metastore, metastore_unref);
    g_clear_pointer(&link->sasl, initiator_free);
}

static void free_link(void *data)
{
    MetastoreLink *link = data;
    metastore_link_close(link);
    g_clear_pointer(&link->in.bytes, g_byte_array_unref);
    g_free(link->fault_text);
    g_free(link);
}

MetastoreLink *metastore_link(void)
{
    static GPrivate own = G_PRIVATE_INIT(free_link);
    if (!g_private_get(&own))
        g_private_set(&own, g_memdup2(&(MetastoreLink){.socket = -1}, sizeof(MetastoreLink)));
    return g_private_get(&own);
}

static bool connect_to(MetastoreLink *link, const struct addrinfo *address)
{
    metastore_link_close(link);
    link->socket = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (connect(link->socket, address->ai_addr, address->ai_addrlen) != 0 && errno != EINPROGRESS)
        return fail(link, g_strerror(errno));
    if (!await(link, POLLOUT))
        return false;
    int fault = 0;
    getsockopt(link->socket, SOL_SOCKET, SO_ERROR, &fault, &(socklen_t){sizeof fault});
    return !fault || fail(link, g_strerror(fault));
}

static bool dial(MetastoreLink *link, const char *uri)
{
    g_autoptr(GUri) parts = g_uri_parse(uri, G_URI_FLAGS_NONE, NULL);
    int number = g_uri_get_port(parts);
    g_autofree char *port = g_strdup_printf("%d", number < 0 ? DEFAULT_PORT : number);
    struct addrinfo *found = NULL;
    int code = getaddrinfo(g_uri_get_host(parts), port,
                           &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (code)
        return fail(link, gai_strerror(code));
    const struct addrinfo *address = found;
    while (address && !connect_to(link, address))
        address = address->ai_next;
    bool is_connected = address != NULL;
    freeaddrinfo(found);
    return is_connected;
}

/* Sends the response to a challenge, after what `out` has, and gets the next in its place. */
static bool take_turn(MetastoreLink *link, GByteArray *out, GByteArray *challenge, int *status)
{
    g_autoptr(GByteArray) response = g_byte_array_new();
    g_autoptr(GError) error = NULL;
    if (!initiator_step(link->sasl, (Bytes){challenge->data, challenge->len}, response, &error))
        return fail_with(link, error);
    thrift_put_integer(out, initiator_protection(link->sasl) ? SASL_COMPLETE : SASL_OK, 1);
    thrift_put_integer(out, response->len, sizeof(uint32_t));
    if (!send_all(link, g_byte_array_append(out, response->data, response->len)) ||
        !receive_all(link, challenge, 1))
        return false;
    g_byte_array_set_size(out, 0);
    *status = challenge->data[0];
    return *status >= SASL_OK && *status <= SASL_COMPLETE
               ? receive_frame(link, challenge, MAX_CHALLENGE_BYTES)
               : fail(link, "Its answer is not that of a metastore with SASL");
}

static bool negotiate(MetastoreLink *link, bool *was_refused)
{
    g_autoptr(GByteArray) out = g_byte_array_new();
    g_autoptr(GByteArray) challenge = g_byte_array_new();
    thrift_put_integer(out, SASL_START, 1);
    thrift_put_string(out, "GSSAPI");
    int status = SASL_OK;
    while (status == SASL_OK)
        if (!take_turn(link, out, challenge, &status))
            return false;
    if (status == SASL_COMPLETE)
        return initiator_protection(link->sasl) ||
               fail(link, "It ends the login before it has proven who it is");
    *was_refused = true;
    g_autofree char *cause = text_printable(challenge->len ? (char *)challenge->data : "",
                                            MIN(challenge->len, MAX_SHOWN));
    g_autoptr(GError) error = NULL;
    error_set(&error, ERR_DENIED, "It refuses the Kerberos ticket for metastore_principal: %s",
              cause);
    return fail_with(link, error);
}

static bool log_in(MetastoreLink *link, const Metastore *metastore, const char *uri,
                   bool *was_refused)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *service = tickets_service(metastore->principal, uri);
    g_autoptr(GBytes) ticket =
        tickets_get(service, *was_refused, link->patience_ms, link->is_steadfast, &error);
    if (ticket && !dial(link, uri))
        return false;
    link->sasl = ticket ? initiator_new(service, ticket, metastore->protections, &error) : NULL;
    return link->sasl ? negotiate(link, was_refused) : fail_with(link, error);
}

static bool open_anew(MetastoreLink *link, Metastore *metastore, const char *uri)
{
    bool was_refused = false;
    metastore_link_close(link);
    /* A service that has new keys takes only a new ticket. */
    if (*metastore->principal ? !log_in(link, metastore, uri, &was_refused) &&
                                    !(was_refused && log_in(link, metastore, uri, &was_refused))
                              : !dial(link, uri))
        return false;
    link->metastore = g_atomic_rc_box_acquire(metastore);
    link->uri = uri;
    return true;
}

bool metastore_link_open(MetastoreLink *link, Metastore *metastore, const char *uri)
{
    g_clear_pointer(&link->in.bytes, g_byte_array_unref);
    link->in = (ThriftIn){.bytes = g_byte_array_new(), .await = receive};
    /* An idle connection has something to read only if it was closed. */
    bool is_open = link->uri == uri && !poll(&(struct pollfd){link->socket, POLLIN, 0}, 1, 0);
    if (!is_open && !open_anew(link, metastore, uri))
        return false;
    link->fault = link->sasl ? "Its answer is not that of a metastore"
                             : "Its answer is not that of a metastore without SASL, TLS or frames; "
                               "for Kerberos, set metastore_principal";
    return true;
}

bool metastore_link_send(MetastoreLink *link, const GByteArray *message)
{
    if (!link->sasl)
        return send_all(link, message);
    g_autoptr(GByteArray) frames = g_byte_array_new();
    g_autoptr(GError) error = NULL;
    return initiator_put_frames(link->sasl, (Bytes){message->data, message->len}, frames, &error)
               ? send_all(link, frames)
               : fail_with(link, error);
}
