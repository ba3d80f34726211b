#include "server/web/web.h"

#include "base/log.h"
#include "server/core/port.h"
#include "server/web/routes.h"

#define DEFAULT_HTTP_PORT 10002
#define MAX_HEADER_BYTES 16384
#define MAX_BODY_BYTES 16384
#define TIMEOUT_SECONDS 30

/*
 * With no passwords, only the loopback address keeps strangers out. A web page could get round that
 * by pointing a name of its own at it, and would then send that name as the Host.
 */
static bool is_misdirected(const Server *server, struct evhttp_request *http)
{
    const char *host = evhttp_request_get_host(http);
    if (server->gate || server->tls || !server->web->is_loopback || !host)
        return false;
    return *host != '[' && !g_hostname_is_ip_address(host) &&
           g_ascii_strcasecmp(host, "localhost") != 0 &&
           g_ascii_strcasecmp(host, server->settings->listen) != 0;
}

static void on_request(struct evhttp_request *http, void *data)
{
    Server *server = data;
    visitors_note_request(server->web->visitors, http);
    Request *request = request_new(server, http);
    const WebRoute *route = routes_find(request->path);
    request->refuse = route ? route->refuse : NULL;
    if (!request_only_reads(request))
        request_say(request, request->refuse ? HTTP_NOT_ACCEPTABLE : HTTP_NOTIMPLEMENTED,
                    "This port is read-only. Changes are made with SQL");
    else if (!route)
        request_say(request, HTTP_NOTFOUND, "Not found. The status page is at /");
    else if (route->needs != NEEDS_NOTHING && is_misdirected(server, http))
        request_say(request, HTTP_FORBIDDEN,
                    "With authentication = none, the Host must be localhost or an IP address");
    else
        door_admit(server->web->door, request, route->needs, route->handler);
}

bool web_start(Server *server, GError **error)
{
    g_autoptr(GError) fault = NULL;
    struct evconnlistener *port = port_open(server, server->settings->http_port, "HTTP", &fault);
    if (!port && server->settings->http_port != DEFAULT_HTTP_PORT) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return false;
    }
    /* Someone who starts a second server on another `port` need not know of this one. */
    if (!port) {
        log_warning("%s. Going on without HTTP; set http_port to have it", fault->message);
        return true;
    }
    Chronicle *chronicle = chronicle_new(server);
    server->web = g_new(Web, 1);
    *server->web = (Web){
        .http = evhttp_new(server->loop),
        .is_loopback = port_is_loopback(port),
        .visitors = visitors_new(server, port),
        .door = door_new(server),
        .chronicle = chronicle,
        .ledger = ledger_new(server, chronicle),
    };
    /* An engine that tries to write gets as far as a refusal that it can show to its user. */
    evhttp_set_allowed_methods(server->web->http, EVHTTP_REQ_GET | EVHTTP_REQ_HEAD |
                                                      EVHTTP_REQ_POST | EVHTTP_REQ_DELETE);
    evhttp_set_max_headers_size(server->web->http, MAX_HEADER_BYTES);
    evhttp_set_max_body_size(server->web->http, MAX_BODY_BYTES);
    evhttp_set_timeout(server->web->http, TIMEOUT_SECONDS);
    evhttp_set_gencb(server->web->http, on_request, server);
    evhttp_set_bevcb(server->web->http, visitors_accept, server->web->visitors);
    evhttp_bind_listener(server->web->http, port);
    return true;
}

void web_stop(Server *server)
{
    Web *web = server->web;
    if (!web)
        return;
    /* These two reply to the requests that are under way, which evhttp_free would free. */
    door_free(web->door);
    lane_settle(server->lane);
    evhttp_free(web->http);
    visitors_free(web->visitors);
    ledger_free(web->ledger);
    chronicle_free(web->chronicle);
    g_clear_pointer(&server->web, g_free);
}
