#include "server/web/iceberg_api.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "server/core/audit.h"
#include "server/web/iceberg_resources.h"
#include "warehouse/warehouse.h"

#define VERSION_ROOT REST_ROOT "v1/"
#define NAMESPACE "{namespace}"
#define TABLE "{table}"

typedef struct {
    const char *path;
    Resource read;
    Resource probe; /* for a HEAD that asks whether the thing exists; else NULL */
} Endpoint;

static const Endpoint endpoints[] = {
    {"namespaces", resource_namespaces, NULL},
    {"namespaces/" NAMESPACE, resource_namespace, resource_namespace},
    {"namespaces/" NAMESPACE "/tables", resource_tables, NULL},
    {"namespaces/" NAMESPACE "/tables/" TABLE, resource_table, resource_table_pointer},
};

/* A request on its way through a thread. */
typedef struct {
    Request *request;
    Resource resource;
    bool is_probe;
    Lookup lookup;
    Lease *lease; /* keeps the metadata file that the catalog named until it has been read */
    char *body;
    size_t length;
    GError *error;
} Errand;

static void reply_with(Request *request, int status, const json_t *document)
{
    g_autofree char *body = json_dumps(document, JSON_COMPACT);
    request_reply(request, status, JSON_TYPE, body, strlen(body));
}

/* Clients choose what to throw by `type`, which is the name of a class in Iceberg's library. */
static void refuse_as(Request *request, int status, const char *type, const char *text)
{
    g_autofree char *message = g_utf8_make_valid(text, -1);
    g_autoptr(json_t) document =
        json_pack("{s{ss ss si}}", "error", "message", message, "type", type, "code", status);
    reply_with(request, status, document);
}

static const char *exception_for(int status)
{
    switch (status) {
    case HTTP_BADREQUEST:
        return "BadRequestException";
    case HTTP_UNAUTHORIZED:
        return "NotAuthorizedException";
    case HTTP_FORBIDDEN:
        return "ForbiddenException";
    case HTTP_NOTFOUND:
        return "NotFoundException";
    case HTTP_NOT_ACCEPTABLE:
        return "UnsupportedOperationException";
    case HTTP_TOO_MANY_REQUESTS:
    case HTTP_SERVUNAVAIL:
        return "ServiceUnavailableException";
    default:
        return "ServiceFailureException";
    }
}

void rest_refuse(Request *request, int status, const char *text)
{
    refuse_as(request, status, exception_for(status), text);
}

static void refuse_for(Request *request, const GError *error)
{
    g_autofree char *path = redact_message(request->path, NULL);
    switch (error_code(error)) {
    case ERR_DENIED:
        audit_if_denied(request->server, request->user, NULL, error, &(Redacted){path, NULL});
        rest_refuse(request, HTTP_FORBIDDEN, error->message);
        break;
    case ERR_NOT_FOUND:
        refuse_as(request, HTTP_NOTFOUND, "NoSuchNamespaceException", error->message);
        break;
    case ERR_TABLE_NOT_FOUND:
        refuse_as(request, HTTP_NOTFOUND, "NoSuchTableException", error->message);
        break;
    default:
        log_error("Cannot answer %s: %s", request->path, error->message);
        rest_refuse(request, HTTP_INTERNAL, error->message);
    }
}

static void serve_config(Request *request)
{
    json_t *served = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(endpoints); i++) {
        json_array_append_new(served, json_sprintf("GET /v1/{prefix}/%s", endpoints[i].path));
        if (endpoints[i].probe)
            json_array_append_new(served, json_sprintf("HEAD /v1/{prefix}/%s", endpoints[i].path));
    }
    /* Java clients from before `endpoints` would otherwise post a report after every scan. */
    g_autoptr(json_t) config =
        json_pack("{s{} s{ss} so}", "defaults", "overrides", "rest-metrics-reporting-enabled",
                  "false", "endpoints", served);
    reply_with(request, HTTP_OK, config);
}

static bool has_shape(char *const *segments, char *const *pattern)
{
    for (; *segments && *pattern; segments++, pattern++)
        if (**pattern == '{' ? !**segments : !g_str_equal(*segments, *pattern))
            return false;
    return !*segments && !*pattern;
}

/* Java's client writes a space as a plus sign. */
static bool decode_name(const char *encoded, char **name)
{
    size_t length = 0;
    g_autofree char *decoded = evhttp_uridecode(encoded, true, &length);
    if (!g_utf8_validate_len(decoded, length, NULL))
        return false;
    g_free(*name);
    *name = text_fold(decoded);
    return true;
}

static bool read_names(char *const *segments, char *const *pattern, Lookup *lookup)
{
    for (; *pattern; segments++, pattern++)
        if (**pattern == '{' &&
            !decode_name(*segments,
                         g_str_equal(*pattern, TABLE) ? &lookup->table : &lookup->database))
            return false;
    return true;
}

/* The list of namespaces takes one in its query, as `parent`. */
static bool read_parent(const Request *request, Lookup *lookup)
{
    const char *query = evhttp_uri_get_query(evhttp_request_get_evhttp_uri(request->http));
    g_auto(GStrv) pairs = g_strsplit(query ? query : "", "&", -1);
    for (char **pair = pairs; *pair; pair++)
        if (g_str_has_prefix(*pair, "parent=") && (*pair)[strlen("parent=")])
            return decode_name(*pair + strlen("parent="), &lookup->database);
    return true;
}

static void errand_free(Errand *errand)
{
    lease_release(errand->lease);
    lookup_clear(&errand->lookup);
    g_clear_error(&errand->error);
    g_free(errand->body);
    g_free(errand);
}

static void run_errand(void *data)
{
    Errand *errand = data;
    g_autoptr(json_t) document = errand->resource(&errand->lookup, &errand->error);
    errand->body = document ? json_dumps(document, JSON_COMPACT) : NULL;
    errand->length = errand->body ? strlen(errand->body) : 0;
}

static void on_errand_run(void *data)
{
    Errand *errand = data;
    Request *request = errand->request;
    if (errand->error) {
        refuse_for(request, errand->error);
    } else if (errand->is_probe) {
        request_reply(request, HTTP_NOCONTENT, JSON_TYPE, "", 0);
    } else {
        if (errand->lookup.table) {
            g_autofree char *table =
                g_strjoin(".", errand->lookup.database, errand->lookup.table, NULL);
            audit_record(request->server, request->user, "READ", table, "Iceberg REST catalog");
        }
        request_send(request, HTTP_OK, JSON_TYPE, g_steal_pointer(&errand->body), errand->length);
    }
    errand_free(errand);
}

static void send_errand(Request *request, const Endpoint *endpoint, char *const *segments,
                        char *const *pattern)
{
    bool is_probe = endpoint->probe && evhttp_request_get_command(request->http) == EVHTTP_REQ_HEAD;
    Errand *errand = g_new(Errand, 1);
    *errand = (Errand){request, is_probe ? endpoint->probe : endpoint->read, is_probe,
                       .lookup = {request->server->clerk, request->viewer,
                                  storage_with(request->server->data_dirs,
                                               warehouse_folder(request->server->warehouse))},
                       .lease = warehouse_lease(request->server->warehouse)};
    if (read_parent(request, &errand->lookup) && read_names(segments, pattern, &errand->lookup)) {
        request->sponsor->run(request->sponsor, request->server->lane, run_errand, on_errand_run,
                              errand);
        return;
    }
    errand_free(errand);
    rest_refuse(request, HTTP_BADREQUEST, "A name must be UTF-8 text");
}

void rest_serve(Request *request)
{
    const char *path =
        g_str_has_prefix(request->path, VERSION_ROOT) ? request->path + strlen(VERSION_ROOT) : "";
    if (g_str_equal(path, "config")) {
        serve_config(request);
        return;
    }
    g_auto(GStrv) segments = g_strsplit(path, "/", -1);
    for (size_t i = 0; i < G_N_ELEMENTS(endpoints); i++) {
        g_auto(GStrv) pattern = g_strsplit(endpoints[i].path, "/", -1);
        if (has_shape(segments, pattern)) {
            send_errand(request, &endpoints[i], segments, pattern);
            return;
        }
    }
    rest_refuse(request, HTTP_NOTFOUND, "No such endpoint. " VERSION_ROOT "config lists them");
}
