#include "server/statement/plans/explain_route.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "server/core/auth/roster.h"
#include "store/plans.h"
#include "wm/plan/edit_status.h"
#include "wm/run/route.h"

typedef struct {
    char **groups; /* of the user that it names */
} Routing;

typedef struct {
    struct event *wake;
    RollCall *roll_call;
} Asking;

static void say_match(Task *task, const char *verdict, const Match *match, const char *why)
{
    const Mapping *mapping = match->mapping;
    task_say(task, "%s: %s mapping '%s' %s%s, ORDER %" PRId64 ": %s", verdict,
             entity_names[match->entity], mapping->name, mapping->pool ? "TO " : "UNMANAGED",
             mapping->pool ? mapping->pool : "", mapping->order, why);
}

static const char *why_it_wins(const GArray *matches)
{
    const Match *winner = &g_array_index(matches, Match, 0);
    for (guint i = 1; i < matches->len; i++)
        if (g_array_index(matches, Match, i).mapping->order == winner->mapping->order)
            return "it comes first among those of the lowest ORDER";
    return matches->len == 1 ? "no other mapping matches" : "it has the lowest ORDER";
}

static const char *why_it_loses(const Match *loser, const Match *winner)
{
    if (loser->mapping->order != winner->mapping->order)
        return "its ORDER is higher";
    if (loser->entity != winner->entity)
        return "a tie goes to the user, then the application, then a group";
    return "a tie between groups goes to the first of the user's groups";
}

static void say_reasons(Task *task, const Plan *plan, const GArray *matches)
{
    if (!plan) {
        task_say(task, "No resource plan is active.");
    } else if (!matches->len) {
        task_say(task, "No mapping matches, %s.",
                 plan->default_pool ? "so the default pool takes the query"
                                    : "and the plan has no default pool");
    } else {
        const Match *winner = &g_array_index(matches, Match, 0);
        say_match(task, "Wins", winner, why_it_wins(matches));
        for (guint i = 1; i < matches->len; i++)
            say_match(task, "Loses", &winner[i], why_it_loses(&winner[i], winner));
    }
}

static void explain(Task *task, const Plan *plan)
{
    const Routing *routing = task->state;
    Identity identity;
    identity_init(&identity, task->statement->name, routing->groups, task->statement->value, NULL);
    Route route;
    g_autoptr(GArray) matches = route_explain(plan, &identity, &route);
    task_set_columns(task, "Explain string");
    task_say(task, "Pool: %s", route.pool ? route.pool : "<unmanaged>");
    say_reasons(task, plan, matches);
    if (plan)
        task_say(task, "Plan: %s (%s)", plan->name, plan_status_names[plan->status]);
    g_autofree char *groups = g_strjoinv(", ", identity.groups);
    task_say(task, "Groups of %s: %s", identity.user, *groups ? groups : "none");
    identity_clear(&identity);
}

static bool find_route(Task *task, Store *store, GError **error)
{
    g_autoptr(GHashTable) plans = store_read_plans(store);
    if (!plans)
        return false;
    const char *name = task->statement->command.plan;
    const Plan *plan =
        name ? edit_find_plan(&(Edit){.plans = plans}, name, error) : plans_active(plans);
    if (name && !plan)
        return false;
    /* ENABLE may drop the automatic default pool, and the answer is for the plan in force. */
    g_autoptr(Plan) enabled =
        plan && plan->status == PLAN_DISABLED ? edit_enabled_copy(plan, task->host, NULL) : NULL;
    explain(task, enabled ? enabled : plan);
    return true;
}

/* The answer shows the user's groups. */
static bool check_asker(Task *task, GError **error)
{
    if (strnlen(task->statement->name, MAX_USER_BYTES + 1) > MAX_USER_BYTES)
        return error_set(error, ERR_INVALID, "A user's name has at most %d bytes", MAX_USER_BYTES);
    g_autofree char *user = text_fold(task->statement->name);
    return g_str_equal(user, task->viewer->user) ||
           task_require_admin(task, "explain the route of another user");
}

static void on_groups(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    Task *task = data;
    Routing *routing = task->state;
    g_autoptr(GError) error = NULL;
    routing->groups = g_strdupv(roll_call_groups(((Asking *)task->stage_state)->roll_call, &error));
    if (error)
        stages_fail(task, error);
    else
        stages_resume(task);
}

static bool ask_for_groups(Task *task)
{
    Asking *asking = task->stage_state;
    asking->wake = evtimer_new(task->server->loop, on_groups, task);
    asking->roll_call =
        roster_ask(task->server->roster, task->statement->name, GROUPS_FOR_SESSION, asking->wake);
    if (!roll_call_is_pending(asking->roll_call))
        event_active(asking->wake, 0, 0);
    return true;
}

static void stop_asking(Task *task)
{
    Asking *asking = task->stage_state;
    g_clear_pointer(&asking->roll_call, roll_call_free);
    g_clear_pointer(&asking->wake, event_free);
}

static void end(Task *task)
{
    g_strfreev(((Routing *)task->state)->groups);
}

const StatementType explain_route_statement = {
    .stages = (const Stage[]){{.on_loop = check_asker},
                              {.waits = ask_for_groups,
                               .state_size = sizeof(Asking),
                               .waits_for = "the user's groups are being looked up",
                               .leave = stop_asking},
                              {.reads_catalog = find_route},
                              {0}},
    .scope = SCOPE_CONTROL,
    .state_size = sizeof(Routing),
    .end = end,
};
