#include "server/wire/listener.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

#include "server/core/port.h"
#include "server/wire/connection.h"

struct Listener {
    Server *server;
    struct evconnlistener *port;
    struct evconnlistener *impala_port; /* NULL if it is off */
    Wire wire;
    GQueue connections;
};

static void on_accept(struct evconnlistener *port, evutil_socket_t socket, struct sockaddr *address,
                      int length, void *data)
{
    Listener *listener = data;
    g_autofree char *peer = port_describe(address, (socklen_t)length);
    seat_make_room(listener->server);
    int on = 1;
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    connection_open(&listener->wire, &listener->connections, socket, peer,
                    port == listener->impala_port);
}

Listener *listener_new(Server *server, GError **error)
{
    const Settings *settings = server->settings;
    struct evconnlistener *impala_port = NULL;
    if (settings->impala_port != SETTING_OFF &&
        !(impala_port = port_open(server, settings->impala_port, "Impala", error)))
        return NULL;
    struct evconnlistener *port = port_open(server, settings->port, "HiveServer2", error);
    if (!port) {
        g_clear_pointer(&impala_port, evconnlistener_free);
        return NULL;
    }
    Listener *listener = g_new(Listener, 1);
    *listener = (Listener){.server = server, .port = port, .impala_port = impala_port};
    listener->wire = (Wire){.server = server,
                            .codec = codec_new(),
                            .memory = {.setting = "call_memory", .unit = UNIT_BYTES},
                            .pacing = pacing_new(server)};
    evconnlistener_set_cb(port, on_accept, listener);
    if (impala_port)
        evconnlistener_set_cb(impala_port, on_accept, listener);
    return listener;
}

void listener_free(Listener *listener)
{
    Wire *wire = &listener->wire;
    evconnlistener_free(listener->port);
    g_clear_pointer(&listener->impala_port, evconnlistener_free);
    wire->is_stopping = true;
    lane_settle(listener->server->lane);
    while (listener->connections.length)
        connection_close(g_queue_peek_head(&listener->connections));
    pacing_free(wire->pacing);
    quota_clear(&wire->memory);
    g_queue_clear_full(&wire->spare_codecs, (GDestroyNotify)codec_free);
    codec_free(wire->codec);
    g_free(listener);
}
