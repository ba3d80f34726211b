#include "server/run/profiles.h"

#include "base/error.h"
#include "base/text.h"
#include "profile/document.h"
#include "profile/pack.h"
#include "server/core/history.h"
#include "server/run/accounts.h"
#include "server/run/admission.h"
#include "server/run/operators.h"
#include "server/run/views.h"
#include "store/baselines.h"
#include "store/profiles.h"

/* Far more than a real one has. */
#define MAX_ID_BYTES 100
/* A query that has just ended is known nowhere else, so its rows are worth a longer wait. */
#define ROUNDS_FOR_ENDED 10

struct ProfileLookup {
    const Clerk *clerk;
    Viewer viewer; /* of which it owns the name, and has no groups */
    char *query_id;
    GAsyncQueue *history_written;
    json_t *profile; /* NULL until its query is found */
};

static json_t *facts_of(const Task *task)
{
    const Plan *plan = scheduler_plan(governor_scheduler(task->server->governor));
    json_t *facts = json_pack("{ss* so so}", "plan", plan ? plan->name : NULL, "timeline",
                              accounts_timeline(task), "holders", accounts_holders(task));
    json_object_update_new(facts, operators_sections(task));
    return facts;
}

void profiles_record(const Task *task, const json_t *row)
{
    if (task->statement && task->statement->kind != STATEMENT_SHOW_PROFILE)
        plan_set_text(&task->session->last_query_id, task->operation->query_id);
    if (!task->server->settings->profile_retention)
        return;
    history_record(task->server->history, RECORD_PROFILE,
                   json_pack("{ss sI so}", "query_id", task->operation->query_id, "end_time",
                             (json_int_t)json_integer_of(row, "end_time"), "facts",
                             facts_of(task)));
}

static bool may_see(const Viewer *viewer, const char *user)
{
    g_autofree char *folded = text_fold(user);
    return viewer->admin || g_str_equal(folded, viewer->user);
}

/* A copy, as the loop goes on using the parts. */
static json_t *take_live(const Task *task)
{
    json_t *row = views_live_row(task, g_get_monotonic_time());
    g_autoptr(json_t) profile = facts_of(task);
    json_object_set_new(profile, "query", row);
    json_object_set_new(profile, "is_live", json_true());
    return json_deep_copy(profile);
}

ProfileLookup *profile_lookup_new(Server *server, const Viewer *viewer, const char *query_id)
{
    ProfileLookup *lookup = g_new(ProfileLookup, 1);
    *lookup = (ProfileLookup){
        .clerk = server->clerk,
        .viewer = {.user = g_strdup(viewer->user),
                   .admin = viewer->admin,
                   .guarded = viewer->guarded},
        .query_id = text_shorten(query_id, MAX_ID_BYTES),
        .history_written = history_flush(server->history),
    };
    const Governed *governed = governor_find(server->governor, lookup->query_id);
    if (governed && may_see(viewer, governed->query->identity.user))
        lookup->profile = take_live(governed->owner);
    return lookup;
}

ProfileLookup *profile_lookup_own(const Task *task)
{
    ProfileLookup *lookup =
        profile_lookup_new(task->server, task->viewer, task->operation->query_id);
    json_t *row = json_object_get(lookup->profile, "query");
    json_object_set_new(row, "state", json_string(query_state_names[QUERY_FINISHED]));
    json_object_set_new(row, "reason", json_null());
    json_object_set_new(lookup->profile, "is_live", json_false());
    return lookup;
}

static json_t *read_ended(Store *store, const ProfileLookup *lookup)
{
    g_autoptr(json_t) row = profiles_find_query(store, lookup->query_id);
    const char *user = json_text_of(row, "user_name");
    if (!user || !may_see(&lookup->viewer, user))
        return NULL;
    g_autoptr(GBytes) packed = profiles_find(store, row);
    g_autoptr(json_t) facts = packed ? profile_unpack(packed) : NULL;
    json_t *profile = json_pack("{sO sb}", "query", row, "is_live", false);
    json_object_update_missing(profile, facts);
    return profile;
}

static bool read_stored(void *data, Store *store, GError **error)
{
    ProfileLookup *lookup = data;
    if (!lookup->profile)
        lookup->profile = read_ended(store, lookup);
    if (!lookup->profile)
        return error_set(error, ERR_NOT_FOUND, "Query %s is not running, and is not in history",
                         lookup->query_id);
    json_object_set_new(lookup->profile, "firings", profiles_find_firings(store, lookup->query_id));
    json_t *baseline = baselines_section(store, json_object_get(lookup->profile, "query"));
    if (baseline)
        json_object_set_new(lookup->profile, "baseline", baseline);
    return true;
}

static bool await_history(const ProfileLookup *lookup, GError **error)
{
    for (int rounds = lookup->profile ? 1 : ROUNDS_FOR_ENDED; rounds; rounds--) {
        if (g_async_queue_timeout_pop(lookup->history_written, HISTORY_PATIENCE_US))
            break;
        if (!pace_check(error))
            return false;
    }
    return true;
}

json_t *profile_lookup_read(ProfileLookup *lookup, GError **error)
{
    if (!await_history(lookup, error) || !clerk_read(lookup->clerk, read_stored, lookup, error))
        return NULL;
    profile_complete(lookup->profile, &lookup->viewer);
    return g_steal_pointer(&lookup->profile);
}

void profile_lookup_free(ProfileLookup *lookup)
{
    g_free(lookup->viewer.user);
    g_free(lookup->query_id);
    g_async_queue_unref(lookup->history_written);
    json_decref(lookup->profile);
    g_free(lookup);
}
