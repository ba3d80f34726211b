#include "server/statement/whatif/subject.h"

#include "base/error.h"

#define MAX_STEM_CHARS 100

static char *spare_name(GHashTable *plans, const char *name)
{
    g_autofree char *stem = g_utf8_substring(name, 0, MIN(g_utf8_strlen(name, -1), MAX_STEM_CHARS));
    char *spare = g_strconcat(stem, "_advised", NULL);
    for (unsigned n = 2; g_hash_table_contains(plans, spare); n++) {
        g_free(spare);
        spare = g_strdup_printf("%s_advised_%u", stem, n);
    }
    return spare;
}

/* ENABLE validates a plan, and settles what its automatic pool gets. */
static bool enable_apart(Plan *plan, PlanHost host, GError **error)
{
    g_autoptr(GHashTable) plans = plans_new();
    plans_add(plans, plan_ref(plan));
    g_auto(Edit) edit = {0};
    edit_init(&edit, plans, host);
    Command enable = {.kind = CMD_ENABLE_PLAN, .plan = plan->name};
    return edit_apply(&edit, &enable, error);
}

bool subject_find(Subject *subject, GHashTable *plans, const char *name, PlanHost host,
                  GError **error)
{
    const Plan *plan =
        name ? edit_find_plan(&(Edit){.plans = plans}, name, error) : plans_active(plans);
    if (!plan && !name) {
        error_set(error, ERR_WRONG_STATE, "No resource plan is active");
        error_hint(error, "Name the plan to replay.");
    }
    if (!plan)
        return false;
    *subject = (Subject){plan_copy(plan, plan->name), plan_copy(plan, plan->name),
                         spare_name(plans, plan->name)};
    return plan->status != PLAN_DISABLED || enable_apart(subject->effective, host, error);
}

void subject_clear(Subject *subject)
{
    plan_unref(subject->stored);
    plan_unref(subject->effective);
    g_free(subject->spare_name);
}
