#include "storage/remote/tickets.h"

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/iowait.h"
#include "base/kerberos/principal.h"
#include "storage/remote/work.h"

/* How soon a kill is seen. */
#define POLL_MS 20

static atomic_int keeper = -1;

void tickets_attach(int socket)
{
    keeper = socket;
}

int tickets_socket(void)
{
    return keeper;
}

char *tickets_service(const char *principal, const char *url)
{
    g_autoptr(GUri) parts = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    return principal_expand_host(principal, parts ? g_uri_get_host(parts) : "");
}

static GBytes *receive(int line, const char *service, GError **error)
{
    g_autofree char *answer = g_malloc(TICKETS_MAX_ANSWER);
    ssize_t count = recv(line, answer, TICKETS_MAX_ANSWER, 0);
    if (count > 0 && *answer == TICKET_GRANTED)
        return g_bytes_new(answer + 1, (size_t)count - 1);
    g_autofree char *cause =
        count > 0 ? g_strndup(answer + 1, (size_t)count - 1) : g_strdup("the server gives none");
    error_set(error, ERR_STORAGE, "there is no Kerberos ticket for %s: %s", service, cause);
    return NULL;
}

GBytes *tickets_get(const char *service, bool was_refused, int64_t patience_ms, bool is_steadfast,
                    GError **error)
{
    TicketRequest request = {was_refused, ""};
    g_strlcpy(request.service, service, sizeof request.service);
    int line[2] = {-1, -1};
    bool is_asked = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, line) == 0 &&
                    descriptor_send(keeper, &request, sizeof request, line[1]);
    if (!is_asked)
        error_set(error, ERR_STORAGE, "cannot ask for a Kerberos ticket: %s", g_strerror(errno));
    close(line[1]);
    GBytes *ticket = NULL;
    /* Time is counted in polls, so that a pause of the work takes none. */
    for (int64_t left_ms = patience_ms; is_asked; left_ms -= POLL_MS) {
        g_auto(IoWait) wait = iowait_begin();
        if (poll(&(struct pollfd){line[0], POLLIN, 0}, 1, POLL_MS) > 0) {
            ticket = receive(line[0], service, error);
            break;
        }
        is_asked =
            (is_steadfast || work_goes_on(error)) &&
            (left_ms > POLL_MS ||
             error_set(error, ERR_STORAGE,
                       "there is no Kerberos ticket for %s: the KDC does not answer", service));
    }
    close(line[0]);
    return ticket;
}
