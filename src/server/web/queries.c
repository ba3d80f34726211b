#include "server/web/queries.h"

#include "server/run/admission.h"
#include "server/run/profiles.h"
#include "server/web/census.h"
#include "server/web/parameters.h"
#include "store/clerk.h"
#include "store/recent.h"
#include "store/search.h"
#include "store/shown.h"

#define RECENT_ROWS 100

enum { KIND_QUERY, KIND_OTHER, KIND_ALL, KIND_COUNT };
static const char *const kinds[KIND_COUNT] = {"QUERY", "OTHER", "ALL"};

typedef struct {
    Request *request;
    Criteria *criteria;
    json_t *document;
    GError *error;
} Recent;

static json_t *read_history(void *criteria, Store *store)
{
    return search_history(store, criteria);
}

void queries_serve_history(Request *request)
{
    Parameters parameters;
    parameters_begin(&parameters, request);
    g_autoptr(Criteria) criteria = parameters_criteria(&parameters);
    int kind = parameters_choice(&parameters, "kind", kinds, KIND_COUNT);
    if (kind != KIND_ALL)
        criteria->equals[FACET_KIND] = g_strdup(kinds[MAX(kind, KIND_QUERY)]);
    criteria->most_scanned =
        parameters_number(&parameters, "scan", 1, criteria->most_scanned, criteria->most_scanned);
    if (parameters_end(&parameters))
        request_read_json(request, read_history, g_steal_pointer(&criteria),
                          (GDestroyNotify)criteria_free);
}

static void send_only_page(Request *request, json_t *pages)
{
    request_send_json(request, json_incref(json_object_iter_value(json_object_iter(pages))));
    json_decref(pages);
}

void queries_serve_live(Request *request)
{
    Parameters parameters;
    parameters_begin(&parameters, request);
    g_autoptr(Criteria) criteria = parameters_criteria(&parameters);
    int list = parameters_choice(&parameters, "list", live_list_names, LIST_COUNT);
    if (parameters_end(&parameters))
        census_take(request, g_steal_pointer(&criteria), 1U << (list < 0 ? LIST_BOTH : list),
                    send_only_page);
}

static json_t *compose_one(void *lookup, GError **error)
{
    json_t *profile = profile_lookup_read(lookup, error);
    if (!profile)
        return NULL;
    json_t *row = json_object_get(profile, "query");
    json_t *elapsed = json_object_get(row, "elapsed_ms");
    json_object_set_new(row, "duration_ms",
                        json_is_integer(elapsed)
                            ? json_incref(elapsed)
                            : json_integer(json_integer_of(row, "queue_ms") +
                                           json_integer_of(row, "execution_ms")));
    return json_pack("{sb sO sO so}", "is_live", json_flag_of(profile, "is_live"), "query", row,
                     "firings", json_object_get(profile, "firings"), "profile", profile);
}

void queries_serve_one(Request *request)
{
    Parameters parameters;
    parameters_begin(&parameters, request);
    g_autofree char *id = parameters_text(&parameters, "id");
    if (!parameters_end(&parameters))
        return;
    if (id)
        request_compose_json(request, compose_one,
                             profile_lookup_new(request->server, request->viewer, id),
                             (GDestroyNotify)profile_lookup_free);
    else
        request_say(request, HTTP_BADREQUEST, "The parameter id is needed");
}

static bool read_recent(void *data, Store *store, GError **error G_GNUC_UNUSED)
{
    Recent *recent = data;
    json_object_set_new(recent->document, "firings",
                        recent_firings(store, request_owner(recent->request), RECENT_ROWS));
    g_autoptr(json_t) found = search_history(store, recent->criteria);
    json_object_set(recent->document, "queries", json_object_get(found, "rows"));
    return true;
}

static void find_recent(void *data)
{
    Recent *recent = data;
    clerk_read(recent->request->server->clerk, read_recent, recent, &recent->error);
}

/* History has a query's statement only once it has ended. */
static void add_live_statements(const Governor *governor, json_t *firings)
{
    for (size_t i = 0; i < json_array_size(firings); i++) {
        json_t *firing = json_array_get(firings, i);
        const Governed *governed = governor_find(governor, json_text_of(firing, "query_id"));
        if (governed) {
            json_object_set(firing, "statement", ((Task *)governed->owner)->admission->statement);
            shown_shorten(firing);
        }
    }
}

static void send_recent(void *data)
{
    g_autofree Recent *recent = data;
    g_autoptr(json_t) document = recent->document;
    g_autoptr(GError) error = recent->error;
    criteria_free(recent->criteria);
    if (error) {
        request_fail(recent->request, error);
        return;
    }
    add_live_statements(recent->request->server->governor, json_object_get(document, "firings"));
    request_send_json(recent->request, g_steal_pointer(&document));
}

void queries_serve_recent(Request *request)
{
    Recent *recent = g_new(Recent, 1);
    *recent = (Recent){request, criteria_new(RECENT_ROWS), .document = json_object()};
    recent->criteria->equals[FACET_KIND] = g_strdup(kinds[KIND_QUERY]);
    criteria_keep_to(recent->criteria, request_owner(request));
    request_run(request, find_recent, send_recent, recent);
}
