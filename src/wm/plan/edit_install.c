#include "wm/plan/edit_install.h"

#include "wm/plan/ddl.h"
#include "wm/plan/edit_status.h"
#include "wm/plan/validate.h"

static bool differ(const Plan *one, const Plan *other)
{
    g_autofree char *first = ddl_script(one);
    g_autofree char *second = ddl_script(other);
    return !g_str_equal(first, second);
}

static void pass_on_warnings(Edit *edit, const Plan *plan)
{
    g_autoptr(Validation) validation = validate_plan(plan, edit->host);
    for (guint i = 0; i < validation->warnings->len; i++)
        edit_notice(edit, "Warning: %s", (char *)validation->warnings->pdata[i]);
}

static void put(Edit *edit, const Plan *definition, PlanStatus status)
{
    Plan *plan = plan_copy(definition, definition->name);
    plan->status = status;
    edit->active_changed |= status == PLAN_ACTIVE;
    plans_add(edit->plans, plan);
    edit_touch(edit, CHANGE_WHOLE_PLAN, plan, NULL);
}

static bool raise_status(Edit *edit, const Plan *wanted, GError **error)
{
    bool activates = wanted->status == PLAN_ACTIVE;
    g_autofree char *name = ddl_name(wanted->name);
    g_ptr_array_add(edit->lines, g_strdup_printf("+ ALTER RESOURCE PLAN %s ENABLE%s;", name,
                                                 activates ? " ACTIVATE" : ""));
    Command command = {.kind = activates ? CMD_ACTIVATE_PLAN : CMD_ENABLE_PLAN,
                       .plan = wanted->name,
                       .enable = true};
    return edit_apply(edit, &command, error);
}

bool edit_install(Edit *edit, const Plan *wanted, GError **error)
{
    g_autoptr(Plan) enabled = edit_enabled_copy(wanted, edit->host, error);
    if (!enabled)
        return false;
    pass_on_warnings(edit, wanted);

    /* As elsewhere, the automatic pool yields only once the plan is enabled. */
    const Plan *old = g_hash_table_lookup(edit->plans, wanted->name);
    PlanStatus status = old ? old->status : PLAN_DISABLED;
    const Plan *definition = MAX(status, wanted->status) == PLAN_DISABLED ? wanted : enabled;
    if (!old || (differ(old, definition) && differ(old, enabled))) {
        ddl_compare(old, definition, edit->lines);
        put(edit, definition, status);
    }
    return wanted->status <= status || raise_status(edit, wanted, error);
}

bool edit_restore(Edit *edit, const Plan *wanted, GError **error)
{
    g_autoptr(Plan) active = edit_enabled_copy(wanted, edit->host, error);
    if (!active)
        return false;
    active->status = PLAN_ACTIVE;

    const Plan *old = g_hash_table_lookup(edit->plans, wanted->name);
    if (old && old->status != PLAN_ACTIVE && differ(old, active)) {
        g_autofree char *archive = edit_archive_name(edit, old->name, error);
        if (!archive)
            return false;
        g_autoptr(Plan) kept = plan_copy(old, archive);
        put(edit, kept, PLAN_DISABLED);
        edit_notice(edit, "Resource plan %s as it was is kept as %s.", old->name, archive);
    }
    return edit_install(edit, active, error);
}
