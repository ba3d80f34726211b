#include "server/web/routes.h"

#include "server/web/assets.h"
#include "server/web/charts.h"
#include "server/web/iceberg_api.h"
#include "server/web/metrics.h"
#include "server/web/queries.h"
#include "server/web/status.h"

static const Asset *find_asset(const char *path)
{
    if (*path != '/')
        return NULL;
    for (const Asset *asset = assets; asset->name; asset++)
        if (g_str_equal(asset->name, path[1] ? path + 1 : "index.html"))
            return asset;
    return NULL;
}

static const char *type_of(const Asset *asset)
{
    return g_str_has_suffix(asset->name, ".js")    ? "text/javascript; charset=utf-8"
           : g_str_has_suffix(asset->name, ".css") ? "text/css; charset=utf-8"
           : g_str_has_suffix(asset->name, ".svg") ? "image/svg+xml"
                                                   : "text/html; charset=utf-8";
}

static void serve_asset(Request *request)
{
    const Asset *asset = find_asset(request->path);
    request_reply(request, HTTP_OK, type_of(asset), asset->bytes, asset->length);
}

static void serve_health(Request *request)
{
    request_say(request, HTTP_OK, "ok");
}

static void serve_readiness(Request *request)
{
    if (request->server->is_draining)
        request_say(request, HTTP_SERVUNAVAIL, "The server is stopping");
    else
        request_say(request, HTTP_OK, "ok");
}

/* With authentication = none nothing else makes a browser ask for a name. */
static void serve_login(Request *request)
{
    if (!request->is_named) {
        door_challenge(request, "Give a user's name. Any password will do");
        return;
    }
    request_add_header(request, "Location", "./");
    request_say(request, HTTP_SEE_OTHER, "Logged in");
}

static const WebRoute routes[] = {
    {"/healthz", NEEDS_NOTHING, .handler = serve_health},
    {"/login", NEEDS_USER, .handler = serve_login},
    {"/metrics", NEEDS_USER, .handler = metrics_serve},
    {"/readyz", NEEDS_NOTHING, .handler = serve_readiness},
    {"/status/history", NEEDS_VIEWER, .handler = queries_serve_history},
    {"/status/live", NEEDS_VIEWER, .handler = queries_serve_live},
    {"/status/now", NEEDS_VIEWER, .handler = status_serve_now},
    {"/status/query", NEEDS_VIEWER, .handler = queries_serve_one},
    {"/status/recent", NEEDS_VIEWER, .handler = queries_serve_recent},
    {"/status/series", NEEDS_VIEWER, .handler = charts_serve},
};

const WebRoute *routes_find(const char *path)
{
    static const WebRoute asset_route = {NULL, NEEDS_USER, .handler = serve_asset};
    static const WebRoute iceberg_route = {NULL, NEEDS_ENGINE, rest_serve, rest_refuse};
    if (g_str_has_prefix(path, REST_ROOT))
        return &iceberg_route;
    for (size_t i = 0; i < G_N_ELEMENTS(routes); i++)
        if (g_str_equal(routes[i].path, path))
            return &routes[i];
    return find_asset(path) ? &asset_route : NULL;
}
