#include "server/core/auth/handshake.h"

#include <openssl/err.h>

#include "base/background.h"
#include "base/cpu.h"
#include "base/priority.h"
#include "server/core/auth/tls.h"

/* A flood of handshakes gets no more than this part of the machine. */
#define CORES_PER_THREAD 2
#define MOST_THREADS 8

struct Handshakes {
    struct event_base *loop;
    Background *threads; /* NULL until the first handshake */
    int free_threads;
    GQueue all;
    GHashTable *lines; /* by address */
    GQueue turns;      /* of those lines */
};

/* One address's handshakes that wait for a thread. It is never empty. */
typedef struct {
    GList turn;
    GQueue ready;
} Line;

struct Handshake {
    Handshakes *handshakes;
    GList link;
    GList place; /* its data is NULL outside a line */
    SSL *ssl;
    char *address;
    const HandshakeEvents *events;
    void *owner;
    struct event *watch;
    bool is_ready; /* and in no line yet */
    bool is_running;
    bool is_abandoned;
    int outcome; /* of its last step, as SSL_get_error gives it */
    const char *fault;
    int64_t cpu_us;
};

static void join_line(Handshake *handshake)
{
    Handshakes *handshakes = handshake->handshakes;
    Line *line = g_hash_table_lookup(handshakes->lines, handshake->address);
    if (!line) {
        line = g_new(Line, 1);
        *line = (Line){.turn.data = line};
        g_hash_table_insert(handshakes->lines, g_strdup(handshake->address), line);
        g_queue_push_tail_link(&handshakes->turns, &line->turn);
    }
    handshake->place.data = handshake;
    /* One that has been answered goes first, so that a flood does not undo work that is done. */
    if (BIO_number_written(SSL_get_wbio(handshake->ssl)))
        g_queue_push_head_link(&line->ready, &handshake->place);
    else
        g_queue_push_tail_link(&line->ready, &handshake->place);
}

static void leave_line(Handshake *handshake)
{
    Handshakes *handshakes = handshake->handshakes;
    Line *line = g_hash_table_lookup(handshakes->lines, handshake->address);
    g_queue_unlink(&line->ready, &handshake->place);
    handshake->place.data = NULL;
    if (line->ready.length)
        return;
    g_queue_unlink(&handshakes->turns, &line->turn);
    g_hash_table_remove(handshakes->lines, handshake->address);
}

static void end(Handshake *handshake, bool is_done)
{
    Handshake ended = *handshake;
    if (handshake->place.data)
        leave_line(handshake);
    g_queue_unlink(&handshake->handshakes->all, &handshake->link);
    event_free(handshake->watch);
    g_free(handshake->address);
    g_free(handshake);
    ended.events->on_end(ended.owner, is_done, ended.fault);
}

static void step(void *data)
{
    Handshake *handshake = data;
    priority_lower_for_logins();
    int64_t began_us = thread_cpu_us();
    ERR_clear_error();
    handshake->outcome = SSL_get_error(handshake->ssl, SSL_do_handshake(handshake->ssl));
    handshake->fault = tls_take_fault();
    handshake->cpu_us = thread_cpu_us() - began_us;
    if (handshake->events->on_cost)
        cpu_note_paid(handshake->cpu_us);
}

static void on_stepped(void *data);

static void start_steps(Handshakes *handshakes)
{
    while (handshakes->free_threads && handshakes->turns.length) {
        GList *turn = g_queue_pop_head_link(&handshakes->turns);
        g_queue_push_tail_link(&handshakes->turns, turn);
        Handshake *handshake = g_queue_peek_head(&((Line *)turn->data)->ready);
        leave_line(handshake);
        handshake->is_running = true;
        handshakes->free_threads--;
        background_run(handshakes->threads, step, on_stepped, handshake);
    }
}

void handshake_proceed(Handshake *handshake)
{
    if (!handshake->is_ready)
        return;
    handshake->is_ready = false;
    join_line(handshake);
    start_steps(handshake->handshakes);
}

static void on_ready(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    Handshake *handshake = data;
    handshake->is_ready = true;
    if (handshake->events->on_ready)
        handshake->events->on_ready(handshake->owner);
    else
        handshake_proceed(handshake);
}

static void await(Handshake *handshake, short what)
{
    event_assign(handshake->watch, handshake->handshakes->loop, SSL_get_fd(handshake->ssl), what,
                 on_ready, handshake);
    event_add(handshake->watch, NULL);
}

static void on_stepped(void *data)
{
    Handshake *handshake = data;
    Handshakes *handshakes = handshake->handshakes;
    int outcome = handshake->is_abandoned ? SSL_ERROR_ZERO_RETURN : handshake->outcome;
    handshake->is_running = false;
    handshakes->free_threads++;
    if (handshake->events->on_cost)
        handshake->events->on_cost(handshake->owner, handshake->cpu_us);
    if (outcome == SSL_ERROR_WANT_READ || outcome == SSL_ERROR_WANT_WRITE)
        await(handshake, outcome == SSL_ERROR_WANT_READ ? EV_READ : EV_WRITE);
    else
        end(handshake, outcome == SSL_ERROR_NONE);
    start_steps(handshakes);
}

Handshakes *handshakes_new(struct event_base *loop, int cores)
{
    Handshakes *handshakes = g_new(Handshakes, 1);
    *handshakes = (Handshakes){
        .loop = loop,
        .free_threads = CLAMP(cores / CORES_PER_THREAD, 1, MOST_THREADS),
        .lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    return handshakes;
}

void handshakes_free(Handshakes *handshakes)
{
    for (GList *link = handshakes->all.head, *next; link; link = next) {
        next = link->next;
        handshake_abandon(link->data);
    }
    g_clear_pointer(&handshakes->threads, background_free);
    g_hash_table_unref(handshakes->lines);
    g_free(handshakes);
}

Handshake *handshake_start(Handshakes *handshakes, SSL *ssl, const char *address,
                           const HandshakeEvents *events, void *owner)
{
    if (!handshakes->threads)
        handshakes->threads = background_new(handshakes->loop, handshakes->free_threads);
    Handshake *handshake = g_new(Handshake, 1);
    *handshake = (Handshake){
        .handshakes = handshakes,
        .link.data = handshake,
        .ssl = ssl,
        .address = g_strdup(address),
        .events = events,
        .owner = owner,
        .watch = evtimer_new(handshakes->loop, on_ready, handshake),
    };
    g_queue_push_tail_link(&handshakes->all, &handshake->link);
    await(handshake, EV_READ);
    return handshake;
}

void handshake_abandon(Handshake *handshake)
{
    handshake->is_abandoned = true;
    if (!handshake->is_running)
        end(handshake, false);
}
