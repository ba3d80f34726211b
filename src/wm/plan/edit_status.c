#include "wm/plan/edit_status.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/text.h"
#include "wm/plan/validate.h"

static void set_status(Edit *edit, Plan *plan, PlanStatus status)
{
    if (plan->status == status)
        return;
    edit->active_changed |= plan->status == PLAN_ACTIVE || status == PLAN_ACTIVE;
    plan->status = status;
    edit_touch(edit, CHANGE_PLAN, plan, NULL);
}

static void notice_management_stopped(Edit *edit, const char *plan_name)
{
    edit_notice(edit,
                "Resource plan %s is no longer active. Workload management has stopped, and "
                "queries run unmanaged.",
                plan_name);
}

static void store_yield(Edit *edit, Plan *plan, const Validation *validation)
{
    edit_touch(edit, CHANGE_POOL, plan, AUTOMATIC_POOL);
    if (validation->yielded_parallelism == 0) {
        g_hash_table_remove(plan->pools, AUTOMATIC_POOL);
        if (g_strcmp0(plan->default_pool, AUTOMATIC_POOL) == 0)
            plan_set_text(&plan->default_pool, NULL);
        edit_touch(edit, CHANGE_PLAN, plan, NULL);
        edit_notice(edit,
                    "The automatic pool default of %s had no parallelism left and was dropped.%s",
                    plan->name, plan->default_pool ? "" : " Unmapped queries run unmanaged.");
        return;
    }
    Pool *pool = plan_pool(plan, AUTOMATIC_POOL);
    pool->automatic = false;
    pool->fraction = validation->yielded_fraction;
    pool->parallelism = validation->yielded_parallelism;
    g_autofree char *fraction = text_from_double(pool->fraction);
    edit_notice(edit,
                "The automatic pool default of %s takes what the other pools leave: "
                "ALLOC_FRACTION=%s, QUERY_PARALLELISM=%" PRId64 ".",
                plan->name, fraction, pool->parallelism);
}

/* Validates a plan that is about to be usable, and stores what its automatic pool yields. */
static bool make_valid(Edit *edit, Plan *plan, GError **error)
{
    g_autoptr(Validation) validation = validate_plan(plan, edit->host);
    if (validation->errors->len) {
        g_autofree char *errors = text_join(validation->errors, ", ");
        return error_set(error, ERR_INVALID, "Resource plan %s is invalid: [%s]", plan->name,
                         errors);
    }
    if (validation->yields)
        store_yield(edit, plan, validation);
    return true;
}

Plan *edit_enabled_copy(const Plan *plan, PlanHost host, GError **error)
{
    g_autoptr(Plan) copy = plan_copy(plan, plan->name);
    g_auto(Edit) scratch = {0};
    edit_init(&scratch, NULL, host);
    return make_valid(&scratch, copy, error) ? g_steal_pointer(&copy) : NULL;
}

bool edit_status_enable(Edit *edit, const Command *command, GError **error)
{
    Plan *plan = edit_find_plan(edit, command->plan, error);
    if (!plan)
        return false;
    if (plan->status == PLAN_ACTIVE)
        return error_set(error, ERR_WRONG_STATE,
                         "Resource plan %s is active; activate another plan first, or disable "
                         "workload management.",
                         plan->name);
    if (plan->status == PLAN_DISABLED && !make_valid(edit, plan, error))
        return false;
    set_status(edit, plan, PLAN_ENABLED);
    return true;
}

char *edit_archive_name(const Edit *edit, const char *name, GError **error)
{
    g_autofree char *archive = NULL;
    for (unsigned n = 0; !archive || g_hash_table_contains(edit->plans, archive); n++) {
        g_free(archive);
        archive = g_strdup_printf("%s_old_%u", name, n);
    }
    if (g_utf8_strlen(archive, -1) <= MAX_NAME_CHARS)
        return g_steal_pointer(&archive);
    error_set(error, ERR_LIMIT, "The archive name %s is longer than %d characters", archive,
              MAX_NAME_CHARS);
    return NULL;
}

static bool replace(Edit *edit, Plan *target, Plan *source, GError **error)
{
    if (target == source)
        return error_set(error, ERR_INVALID, "A plan cannot replace itself");
    g_autofree char *name = g_strdup(target->name);
    g_autofree char *archive = edit_archive_name(edit, name, error);
    if (!archive)
        return false;
    PlanStatus status = target->status;
    if (status != PLAN_DISABLED && !make_valid(edit, source, error))
        return false;

    edit_notice(edit, "Resource plan %s is now named %s, and %s is now named %s.", name, archive,
                source->name, name);
    if (source->status == PLAN_ACTIVE)
        notice_management_stopped(edit, source->name);
    set_status(edit, target, PLAN_DISABLED);
    edit_rename(edit, target, archive);
    edit_rename(edit, source, name);
    set_status(edit, source, status);
    return true;
}

bool edit_status_activate(Edit *edit, const Command *command, GError **error)
{
    Plan *plan = edit_find_plan(edit, command->plan, error);
    if (!plan)
        return false;
    Plan *active = plans_active(edit->plans);
    if (command->replace && active)
        return replace(edit, active, plan, error);
    if (plan == active)
        return true;

    if (plan->status == PLAN_DISABLED && !command->enable && !command->replace)
        return error_set(error, ERR_WRONG_STATE,
                         "Resource plan %s is disabled and should be enabled before "
                         "activation (or in the same command)",
                         plan->name);
    /* Even an ENABLED one, as max_executors may have been lowered since. */
    if (!make_valid(edit, plan, error))
        return false;
    if (active)
        set_status(edit, active, PLAN_ENABLED);
    set_status(edit, plan, PLAN_ACTIVE);
    return true;
}

bool edit_status_disable(Edit *edit, const Command *command, GError **error)
{
    Plan *plan = edit_find_plan(edit, command->plan, error);
    if (!plan)
        return false;
    if (plan->status == PLAN_ACTIVE)
        notice_management_stopped(edit, plan->name);
    set_status(edit, plan, PLAN_DISABLED);
    return true;
}

bool edit_status_replace(Edit *edit, const Command *command, GError **error)
{
    Plan *source = edit_find_plan(edit, command->other_plan, error);
    if (!source)
        return false;
    if (command->plan) {
        Plan *target = edit_find_plan(edit, command->plan, error);
        return target && replace(edit, target, source, error);
    }
    Command activation = {.kind = CMD_ACTIVATE_PLAN, .plan = source->name, .replace = true};
    if (!plans_active(edit->plans))
        edit_notice(edit, "No resource plan was active, so %s keeps its name.", source->name);
    return edit_status_activate(edit, &activation, error);
}

bool edit_status_enable_management(Edit *edit, const Command *command G_GNUC_UNUSED,
                                   GError **error G_GNUC_UNUSED)
{
    edit_notice(edit, "Activate a resource plan to enable workload management!");
    return true;
}

bool edit_status_disable_management(Edit *edit, const Command *command G_GNUC_UNUSED,
                                    GError **error G_GNUC_UNUSED)
{
    Plan *active = plans_active(edit->plans);
    if (active) {
        notice_management_stopped(edit, active->name);
        set_status(edit, active, PLAN_ENABLED);
    } else {
        edit_notice(edit, "No resource plan is active.");
    }
    return true;
}
