#include "metastore/link.h"

#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/iowait.h"
#include "base/units.h"
#include "storage/remote/work.h"

#define DEFAULT_PORT 9083
/* How soon a kill is seen. */
#define POLL_MS 20
#define READ_BYTES 65536
#define MAX_ANSWER_BYTES (256 * MIB)

static bool fail(MetastoreLink *link, const char *fault)
{
    link->fault = fault;
    return false;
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

static bool receive(ThriftIn *in)
{
    MetastoreLink *link = (MetastoreLink *)in;
    guint used = in->bytes->len;
    if (used > MAX_ANSWER_BYTES)
        return fail(link, "Its answer has over 256 MB");
    if (!await(link, POLLIN))
        return false;
    g_byte_array_set_size(in->bytes, used + READ_BYTES);
    ssize_t count = recv(link->socket, in->bytes->data + used, READ_BYTES, 0);
    g_byte_array_set_size(in->bytes, used + (guint)MAX(count, 0));
    return count > 0 || (count < 0 && (errno == EAGAIN || errno == EINTR)) ||
           fail(link, count ? g_strerror(errno) : "It closed the connection");
}

void metastore_link_close(MetastoreLink *link)
{
    if (link->socket >= 0)
        close(link->socket);
    link->socket = -1;
    g_clear_pointer(&link->uri, g_free);
}

static void free_link(void *data)
{
    MetastoreLink *link = data;
    metastore_link_close(link);
    g_clear_pointer(&link->in.bytes, g_byte_array_unref);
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

bool metastore_link_open(MetastoreLink *link, const char *uri)
{
    g_clear_pointer(&link->in.bytes, g_byte_array_unref);
    link->in = (ThriftIn){.bytes = g_byte_array_new(), .await = receive};
    link->fault = "Its answer is not that of a metastore without SASL, TLS or frames";
    /* An idle connection has something to read only if it was closed. */
    if (g_strcmp0(link->uri, uri) == 0 && !poll(&(struct pollfd){link->socket, POLLIN, 0}, 1, 0))
        return true;
    g_autoptr(GUri) parts = g_uri_parse(uri, G_URI_FLAGS_NONE, NULL);
    int number = g_uri_get_port(parts);
    g_autofree char *port = g_strdup_printf("%d", number < 0 ? DEFAULT_PORT : number);
    struct addrinfo *found = NULL;
    int code = getaddrinfo(g_uri_get_host(parts), port,
                           &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (code)
        return fail(link, gai_strerror(code));
    const char *usual_fault = link->fault;
    const struct addrinfo *address = found;
    while (address && !connect_to(link, address))
        address = address->ai_next;
    if (address) {
        link->uri = g_strdup(uri);
        link->fault = usual_fault;
    }
    freeaddrinfo(found);
    return link->uri != NULL;
}

bool metastore_link_send(MetastoreLink *link, const GByteArray *message)
{
    for (size_t done = 0; done < message->len;) {
        if (!await(link, POLLOUT))
            return false;
        ssize_t count = send(link->socket, message->data + done, message->len - done, MSG_NOSIGNAL);
        if (count < 0 && errno != EAGAIN && errno != EINTR)
            return fail(link, g_strerror(errno));
        done += (size_t)MAX(count, 0);
    }
    return true;
}
