#include "server/web/parameters.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/text.h"
#include "wm/run/query.h"

#define USUAL_ROWS 50
#define MAX_ROWS 500

/* The first fault is the one that is told. */
static GError **fault_of(Parameters *parameters)
{
    return parameters->error ? NULL : &parameters->error;
}

void parameters_begin(Parameters *parameters, Request *request)
{
    *parameters = (Parameters){.request = request};
    const char *query = evhttp_uri_get_query(evhttp_request_get_evhttp_uri(request->http));
    if (evhttp_parse_query_str(query ? query : "", &parameters->unread) != 0)
        error_set(&parameters->error, ERR_INVALID, "Parameters must have the form name=value");
}

bool parameters_end(Parameters *parameters)
{
    if (parameters->unread.tqh_first) {
        g_autofree char *name = text_printable(parameters->unread.tqh_first->key, -1);
        error_set(fault_of(parameters), ERR_INVALID, "The parameter %s is unknown or repeated",
                  name);
    }
    evhttp_clear_headers(&parameters->unread);
    g_autoptr(GError) error = parameters->error;
    if (error)
        request_say(parameters->request, HTTP_BADREQUEST, error->message);
    return !error;
}

char *parameters_text(Parameters *parameters, const char *name)
{
    g_autofree char *value = g_strdup(evhttp_find_header(&parameters->unread, name));
    evhttp_remove_header(&parameters->unread, name);
    if (!value || !*g_strstrip(value))
        return NULL;
    if (g_utf8_validate(value, -1, NULL))
        return g_steal_pointer(&value);
    error_set(fault_of(parameters), ERR_INVALID, "The parameter %s must be UTF-8", name);
    return NULL;
}

int64_t parameters_number(Parameters *parameters, const char *name, int64_t least, int64_t most,
                          int64_t fallback)
{
    g_autofree char *text = parameters_text(parameters, name);
    gint64 number = fallback;
    if (text && !g_ascii_string_to_signed(text, 10, least, most, &number, NULL))
        error_set(fault_of(parameters), ERR_INVALID,
                  "The parameter %s must be a whole number from %" PRId64 " to %" PRId64, name,
                  least, most);
    return number;
}

int parameters_choice(Parameters *parameters, const char *name, const char *const *choices,
                      int count)
{
    g_autofree char *text = parameters_text(parameters, name);
    if (!text)
        return -1;
    g_autoptr(GString) all = g_string_new(NULL);
    for (int i = 0; i < count; i++) {
        if (g_ascii_strcasecmp(text, choices[i]) == 0)
            return i;
        g_string_append_printf(all, "%s%s", i ? ", " : "", choices[i]);
    }
    error_set(fault_of(parameters), ERR_INVALID, "The parameter %s must be one of %s", name,
              all->str);
    return -1;
}

static char *folded(Parameters *parameters, const char *name)
{
    g_autofree char *text = parameters_text(parameters, name);
    return text ? text_fold(text) : NULL;
}

static void read_filters(Parameters *parameters, Criteria *criteria)
{
    criteria->from = parameters_number(parameters, "from", 0, INT64_MAX, criteria->from);
    criteria->to = parameters_number(parameters, "to", 0, INT64_MAX, criteria->to);
    criteria->text = folded(parameters, "text");
    criteria->equals[FACET_USER] = folded(parameters, "user");
    criteria->equals[FACET_POOL] = folded(parameters, "pool");
    criteria->equals[FACET_FINGERPRINT] = folded(parameters, "fingerprint");
    int state = parameters_choice(parameters, "state", query_state_names, QUERY_STATE_COUNT);
    if (state >= 0)
        criteria->equals[FACET_STATE] = g_strdup(query_state_names[state]);
    criteria_keep_to(criteria, request_owner(parameters->request));
}

static void read_order(Parameters *parameters, Criteria *criteria)
{
    int sort = parameters_choice(parameters, "sort", facet_names, FACET_STATE + 1);
    bool is_ascending =
        parameters_choice(parameters, "order", (const char *[]){"asc", "desc"}, 2) == 0;
    /* By what they all have in common, they all tie. */
    if (sort < 0 || !criteria->equals[sort]) {
        criteria->sort = sort < 0 ? FACET_TIME : (Facet)sort;
        criteria->is_ascending = is_ascending;
    }
}

Criteria *parameters_criteria(Parameters *parameters)
{
    Criteria *criteria =
        criteria_new(parameters_number(parameters, "limit", 1, MAX_ROWS, USUAL_ROWS));
    read_filters(parameters, criteria);
    read_order(parameters, criteria);
    g_autofree char *cursor = parameters_text(parameters, "after");
    if (cursor && !criteria_resume(criteria, cursor))
        error_set(fault_of(parameters), ERR_INVALID,
                  "The parameter after must be the next of an answer with this sort and order");
    return criteria;
}
