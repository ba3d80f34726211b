#include "wm/run/route.h"

#include <string.h>

#include "base/text.h"

#define ROOT "root."

char *route_unquote(const char *value)
{
    if (!value)
        return NULL;
    g_autofree char *bare = g_strstrip(g_strdup(value));
    size_t length = strlen(bare);
    if (length >= 2 && strchr("\"'", bare[0]) && bare[length - 1] == bare[0]) {
        bare[0] = bare[length - 1] = ' ';
        g_strstrip(bare);
    }
    return *bare ? g_steal_pointer(&bare) : NULL;
}

static char *fold_url_value(const char *value)
{
    g_autofree char *bare = route_unquote(value);
    return bare ? text_fold(bare) : NULL;
}

void identity_init(Identity *identity, const char *user, char *const *groups,
                   const char *application, const char *requested_pool)
{
    guint count = groups ? g_strv_length((char **)groups) : 0;
    identity->groups = g_new0(char *, count + 1);
    for (guint i = 0; i < count; i++)
        identity->groups[i] = text_fold(groups[i]);
    identity->user = text_fold(user);
    identity->application = fold_url_value(application);
    identity->requested_pool = fold_url_value(requested_pool);
}

void identity_clear(Identity *identity)
{
    g_free(identity->user);
    g_strfreev(identity->groups);
    g_free(identity->application);
    g_free(identity->requested_pool);
}

typedef struct {
    const Plan *plan;
    const char *requested;
    const Mapping *best;
    const char *granted;
    GArray *matches; /* or NULL */
} Search;

static void consider(Search *search, Entity entity, const char *name)
{
    const Mapping *mapping =
        name ? g_hash_table_lookup(search->plan->mappings[entity], name) : NULL;
    if (!mapping || mapping == search->best)
        return;
    if (!search->best || mapping->order < search->best->order)
        search->best = mapping;
    if (search->matches) {
        Match match = {entity, mapping};
        g_array_insert_val(search->matches, mapping == search->best ? 0 : search->matches->len,
                           match);
    }
    if (search->requested && g_strcmp0(mapping->pool, search->requested) == 0)
        search->granted = mapping->pool;
}

const char *route_requested_pool(const Plan *plan, const Identity *identity)
{
    const char *path = identity->requested_pool;
    bool has_root = path && g_str_has_prefix(path, ROOT) && !plan_pool(plan, path);
    return has_root ? path + strlen(ROOT) : path;
}

static bool find_route(const Plan *plan, const Identity *identity, Route *route, GArray *matches)
{
    *route = (Route){0};
    if (!plan)
        return true;

    Search search = {
        .plan = plan, .requested = route_requested_pool(plan, identity), .matches = matches};
    consider(&search, ENTITY_USER, identity->user);
    consider(&search, ENTITY_APPLICATION, identity->application);
    for (char **group = identity->groups; *group; group++)
        consider(&search, ENTITY_GROUP, *group);
    if (search.requested && g_strcmp0(plan->default_pool, search.requested) == 0)
        search.granted = plan->default_pool;

    if (search.granted)
        *route = (Route){search.granted, true};
    else if (search.best)
        *route = (Route){search.best->pool, true};
    else
        *route = (Route){plan->default_pool, plan->default_pool != NULL};
    return !search.requested || search.granted;
}

bool route_query(const Plan *plan, const Identity *identity, Route *route)
{
    return find_route(plan, identity, route, NULL);
}

GArray *route_explain(const Plan *plan, const Identity *identity, Route *route)
{
    GArray *matches = g_array_new(FALSE, FALSE, sizeof(Match));
    find_route(plan, identity, route, matches);
    return matches;
}
