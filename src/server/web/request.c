#include "server/web/request.h"

#include <event2/buffer.h>
#include <string.h>

#include "base/error.h"
#include "base/log.h"
#include "server/web/web.h"
#include "store/clerk.h"

#define JSON_STYLE (JSON_COMPACT | JSON_REAL_PRECISION(12))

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

/* The making of a JSON reply, by one of two functions. */
typedef struct {
    const Clerk *clerk;
    JsonComposer compose;
    JsonReader read;
    void *data;
    GDestroyNotify free_data;
    json_t *document;
} Draft;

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

const char *request_owner(const Request *request)
{
    return request->viewer->admin ? NULL : request->viewer->user;
}

bool request_is_abandoned(const Request *request)
{
    return !evhttp_request_get_connection(request->http);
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

void request_fail(Request *request, const GError *error)
{
    bool is_missing = error_code(error) == ERR_NOT_FOUND;
    if (!is_missing)
        log_error("Cannot answer %s: %s", request->path, error->message);
    request_say(request, is_missing ? HTTP_NOTFOUND : HTTP_INTERNAL, error->message);
}

void request_run(Request *request, BackgroundStep work, BackgroundStep done, void *job)
{
    request->sponsor->run(request->sponsor, request->server->lane, work, done, job);
}

static void run_composer(void *data)
{
    Composition *job = data;
    job->body = job->compose(job->data, &job->error);
}

static void on_composed(void *data)
{
    Composition *job = data;
    if (job->body)
        request_send(job->request, HTTP_OK, job->type, job->body, strlen(job->body));
    else
        request_fail(job->request, job->error);
    job->free_data(job->data);
    g_clear_error(&job->error);
    g_free(job);
}

void request_compose(Request *request, const char *type, Composer compose, void *data,
                     GDestroyNotify free_data)
{
    Composition *job = g_new(Composition, 1);
    *job = (Composition){request, type, compose, data, .free_data = free_data};
    request_run(request, run_composer, on_composed, job);
}

static bool read_draft(void *data, Store *store, GError **error G_GNUC_UNUSED)
{
    Draft *draft = data;
    draft->document = draft->read(draft->data, store);
    return true;
}

static int append_json(const char *bytes, size_t length, void *text)
{
    g_string_append_len(text, bytes, (gssize)length);
    return 0;
}

static char *compose_draft(void *data, GError **error)
{
    Draft *draft = data;
    bool is_made = true;
    if (draft->read)
        is_made = clerk_read(draft->clerk, read_draft, draft, error);
    else if (draft->compose)
        is_made = (draft->document = draft->compose(draft->data, error)) != NULL;
    g_autoptr(json_t) document = draft->document;
    if (!is_made)
        return NULL;
    GString *text = g_string_new(NULL);
    json_dump_callback(document, append_json, text, JSON_STYLE);
    return g_string_free(text, FALSE);
}

static void draft_free(void *data)
{
    g_autofree Draft *draft = data;
    if (draft->free_data)
        draft->free_data(draft->data);
}

static void send_draft(Request *request, Draft draft)
{
    draft.clerk = request->server->clerk;
    request_compose(request, JSON_TYPE, compose_draft, g_memdup2(&draft, sizeof draft), draft_free);
}

void request_compose_json(Request *request, JsonComposer compose, void *data,
                          GDestroyNotify free_data)
{
    send_draft(request, (Draft){.compose = compose, .data = data, .free_data = free_data});
}

void request_read_json(Request *request, JsonReader read, void *data, GDestroyNotify free_data)
{
    send_draft(request, (Draft){.read = read, .data = data, .free_data = free_data});
}

void request_send_json(Request *request, json_t *document)
{
    send_draft(request, (Draft){.document = document});
}
