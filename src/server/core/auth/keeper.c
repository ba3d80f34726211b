#include "server/core/auth/keeper.h"

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/cpu.h"
#include "base/descriptor.h"
#include "base/log.h"
#include "server/core/auth/kdc.h"
#include "storage/remote/tickets.h"

/* The KDC is asked for one service no more often than this. */
#define RETRY_US G_USEC_PER_SEC
/* A ticket must outlast its use, by this part of its life and a second at least. */
#define MARGIN_DIVISOR 20
#define MAX_ASKERS 256

/* A g_atomic_rc_box, as nobody waits for a thread that the KDC holds up. */
typedef struct {
    char *keytab;
    char *principal;
    char *name;

    GMutex lock; /* for the rest */
    GBytes *ticket;
    int64_t renew_at; /* this and the next by g_get_real_time */
    int64_t good_until;
    char *fault; /* of the last fetch, or NULL */
    int64_t retry_at;
    bool is_fetching;
    GArray *askers; /* the sockets of those who wait for that fetch */
} Service;

struct Keeper {
    int socket;
    GThread *thread;
    GMutex lock;
    GHashTable *services; /* by name */
};

static void service_clear(void *data)
{
    Service *service = data;
    g_free(service->keytab);
    g_free(service->principal);
    g_free(service->name);
    g_mutex_clear(&service->lock);
    g_bytes_unref(service->ticket);
    g_free(service->fault);
    g_array_unref(service->askers);
}

static void service_unref(void *service)
{
    g_atomic_rc_box_release_full(service, service_clear);
}

static Service *service_new(const char *keytab, const char *principal, const char *name)
{
    Service *service = g_atomic_rc_box_new(Service);
    *service = (Service){g_strdup(keytab), g_strdup(principal), g_strdup(name),
                         .askers = g_array_new(FALSE, FALSE, sizeof(int))};
    g_mutex_init(&service->lock);
    return service;
}

/* It never waits, as the asker may be paused. */
static void reply(int asker, uint8_t outcome, const void *bytes, size_t length)
{
    struct iovec parts[] = {{&outcome, 1}, {(void *)bytes, length}};
    sendmsg(asker, &(struct msghdr){.msg_iov = parts, .msg_iovlen = G_N_ELEMENTS(parts)},
            MSG_DONTWAIT | MSG_NOSIGNAL);
    close(asker);
}

static void refuse(int asker, const char *cause)
{
    reply(asker, TICKET_LACKING, cause, strlen(cause));
}

static bool has_ticket(const Service *service)
{
    return service->ticket && g_get_real_time() < service->good_until;
}

static void answer(const Service *service, int asker)
{
    if (has_ticket(service))
        reply(asker, TICKET_GRANTED, g_bytes_get_data(service->ticket, NULL),
              g_bytes_get_size(service->ticket));
    else if (service->fault)
        refuse(asker, service->fault);
    else
        refuse(asker, service->is_fetching ? "the KDC does not answer"
                                           : "by this machine's clock, the KDC's have expired");
}

static void note_outcome(Service *service, Ticket ticket, const GError *error)
{
    if (error && g_strcmp0(service->fault, error->message) != 0)
        log_warning("Cannot get a Kerberos ticket for %s, as %s: %s", service->name,
                    service->principal, error->message);
    if (!error && (service->fault || !service->ticket))
        log_info("Got a Kerberos ticket for %s, as %s", service->name, service->principal);
    g_free(service->fault);
    service->fault = error ? g_strdup(error->message) : NULL;
    service->retry_at = g_get_monotonic_time() + RETRY_US;
    if (error)
        return;
    int64_t life_us = ticket.ends_at - g_get_real_time();
    g_bytes_unref(service->ticket);
    service->ticket = ticket.bytes;
    service->renew_at = ticket.ends_at - life_us / 2;
    service->good_until = ticket.ends_at - MAX(life_us / MARGIN_DIVISOR, G_USEC_PER_SEC);
}

static void *fetch(void *data)
{
    Service *service = data;
    g_autoptr(GError) error = NULL;
    Ticket ticket = kdc_fetch(service->keytab, service->principal, service->name, &error);
    g_mutex_lock(&service->lock);
    note_outcome(service, ticket, error);
    service->is_fetching = false;
    for (guint i = 0; i < service->askers->len; i++)
        answer(service, g_array_index(service->askers, int, i));
    g_array_set_size(service->askers, 0);
    g_mutex_unlock(&service->lock);
    service_unref(service);
    cpu_count_overhead();
    return NULL;
}

static void attend(Service *service, int asker, bool was_refused)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&service->lock);
    bool needs_new = was_refused || !has_ticket(service);
    if ((needs_new || g_get_real_time() >= service->renew_at) && !service->is_fetching &&
        g_get_monotonic_time() >= service->retry_at) {
        service->is_fetching = true;
        g_thread_unref(g_thread_new("kdc", fetch, g_atomic_rc_box_acquire(service)));
    }
    if (needs_new && service->is_fetching && service->askers->len < MAX_ASKERS)
        g_array_append_val(service->askers, asker);
    else
        answer(service, asker);
}

static void *serve(void *data)
{
    Keeper *keeper = data;
    for (;;) {
        TicketRequest request = {0};
        int asker = -1;
        if (descriptor_receive(keeper->socket, &request, sizeof request, &asker) <= 0)
            return NULL;
        if (asker < 0)
            continue;
        request.service[sizeof request.service - 1] = '\0';
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&keeper->lock);
        Service *service = g_hash_table_lookup(keeper->services, request.service);
        if (service)
            attend(service, asker, request.was_refused);
        else
            refuse(asker, "the settings do not name it");
        cpu_count_overhead();
    }
}

static GHashTable *services_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, service_unref);
}

Keeper *keeper_new(void)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        g_error("cannot make the socket for Kerberos tickets");
    tickets_attach(ends[1]);
    Keeper *keeper = g_new(Keeper, 1);
    *keeper = (Keeper){.socket = ends[0], .services = services_new()};
    g_mutex_init(&keeper->lock);
    keeper->thread = g_thread_new("keeper", serve, keeper);
    return keeper;
}

void keeper_free(Keeper *keeper)
{
    shutdown(keeper->socket, SHUT_RDWR);
    g_thread_join(keeper->thread);
    close(keeper->socket);
    g_hash_table_unref(keeper->services);
    g_mutex_clear(&keeper->lock);
    g_free(keeper);
}

static Service *carry_over(Service *old, const char *keytab, const char *principal)
{
    if (!old || !g_str_equal(old->keytab, keytab) || !g_str_equal(old->principal, principal))
        return NULL;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&old->lock);
    old->renew_at = old->retry_at = 0;
    return g_atomic_rc_box_acquire(old);
}

void keeper_configure(Keeper *keeper, const char *keytab, const char *principal,
                      char *const *services)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&keeper->lock);
    g_autoptr(GHashTable) old = keeper->services;
    keeper->services = services_new();
    for (; *services; services++) {
        Service *service = carry_over(g_hash_table_lookup(old, *services), keytab, principal);
        service = service ? service : service_new(keytab, principal, *services);
        g_hash_table_replace(keeper->services, service->name, service);
    }
}
