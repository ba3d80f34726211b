#include "server/web/request.h"

#include <event2/buffer.h>
#include <string.h>

#include "base/log.h"
#include "server/web/web.h"

/* Only our own files may load, and no script may turn a string into markup. */
#define CONTENT_POLICY                                                                             \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "                    \
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "            \
    "require-trusted-types-for 'script'; trusted-types 'none'"

typedef struct {
    Request *request;
    const char *type;
    Composer compose;
    void *data;
    GDestroyNotify free_data;
    char *body;
    GError *error;
} Composition;

Request *request_new(Server *server, struct evhttp_request *http)
{
    char *address = NULL;
    ev_uint16_t port = 0;
    evhttp_connection_get_peer(evhttp_request_get_connection(http), &address, &port);
    const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(http));
    Request *request = g_new(Request, 1);
    *request = (Request){server, http, path ? path : "", .address = g_strdup(address)};
    return request;
}

bool request_only_reads(const Request *request)
{
    return evhttp_request_get_command(request->http) & (EVHTTP_REQ_GET | EVHTTP_REQ_HEAD);
}

void request_add_header(Request *request, const char *name, const char *value)
{
    evhttp_add_header(evhttp_request_get_output_headers(request->http), name, value);
}

static void free_body(const void *bytes G_GNUC_UNUSED, size_t length G_GNUC_UNUSED, void *body)
{
    g_free(body);
}

void request_send(Request *request, int status, const char *type, char *body, size_t length)
{
    g_autoptr(GError) error = NULL;
    if (!visitors_hold_reply(request->server->web->visitors, request->http,
                             request->user ? request->user : request->address, length, &error)) {
        g_free(body);
        request_say(request, HTTP_SERVUNAVAIL, error->message);
        return;
    }
    request_add_header(request, "Content-Type", type);
    request_add_header(request, "Content-Security-Policy", CONTENT_POLICY);
    request_add_header(request, "X-Content-Type-Options", "nosniff");
    request_add_header(request, "Cross-Origin-Resource-Policy", "same-origin");
    request_add_header(request, "Cache-Control", "no-store");
    if (length && evhttp_request_get_command(request->http) != EVHTTP_REQ_HEAD)
        evbuffer_add_reference(evhttp_request_get_output_buffer(request->http), body, length,
                               free_body, body);
    else
        g_free(body);
    /* If the client has gone, this only frees libevent's part. */
    evhttp_send_reply(request->http, status, NULL, NULL);
    g_clear_pointer(&request->viewer, viewer_free);
    g_clear_pointer(&request->sponsor, sponsor_unref);
    g_free(request->address);
    g_free(request->user);
    g_free(request);
}

void request_reply(Request *request, int status, const char *type, const char *body, size_t length)
{
    request_send(request, status, type, g_memdup2(body, length), length);
}

void request_say(Request *request, int status, const char *text)
{
    if (request->refuse) {
        request->refuse(request, status, text);
        return;
    }
    g_autofree char *line = g_strconcat(text, "\n", NULL);
    request_reply(request, status, "text/plain; charset=utf-8", line, strlen(line));
}

static void run_composer(void *data)
{
    Composition *job = data;
    job->body = job->compose(job->data, &job->error);
}

static void on_composed(void *data)
{
    Composition *job = data;
    if (job->body) {
        request_send(job->request, HTTP_OK, job->type, job->body, strlen(job->body));
    } else {
        log_error("Cannot answer %s: %s", job->request->path, job->error->message);
        request_say(job->request, HTTP_INTERNAL, job->error->message);
    }
    job->free_data(job->data);
    g_clear_error(&job->error);
    g_free(job);
}

void request_compose(Request *request, const char *type, Composer compose, void *data,
                     GDestroyNotify free_data)
{
    Composition *job = g_new(Composition, 1);
    *job = (Composition){request, type, compose, data, .free_data = free_data};
    request->sponsor->run(request->sponsor, request->server->lane, run_composer, on_composed, job);
}
