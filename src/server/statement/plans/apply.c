#include "server/statement/plans/apply.h"

#include <inttypes.h>

#include "base/error.h"
#include "server/statement/plans/plan_task.h"
#include "server/statement/plans/script.h"
#include "store/versions.h"
#include "wm/plan/edit_install.h"

static bool apply_script(Task *task, Edit *edit, Store *store G_GNUC_UNUSED, GError **error)
{
    g_autoptr(Plan) wanted = script_read_plan(task->statement->value, edit, error);
    if (!wanted || !edit_install(edit, wanted, error))
        return false;
    plan_task_describe(task, "APPLY RESOURCE PLAN", wanted->name);
    task_set_columns(task, "difference string");
    task_add_lines(task, edit->lines);
    return true;
}

static bool refuse_version(const IntegerOption *asked, int64_t latest, GError **error)
{
    if (asked->given)
        error_set(error, ERR_NOT_FOUND, "There is no version %" PRId64 "; the latest is %" PRId64,
                  asked->value, latest);
    else
        error_set(error, ERR_WRONG_STATE, "There is no earlier version to roll back to");
    return error_hint(error, "SYS.WM_PLAN_VERSIONS lists the versions.");
}

/* `ddl` is NULL for a version in which management stopped. */
static bool restore(Edit *edit, const char *ddl, GError **error)
{
    if (!ddl)
        return edit_apply(edit, &(Command){.kind = CMD_DISABLE_MANAGEMENT}, error);
    g_autoptr(Plan) wanted = script_read_plan(ddl, edit, error);
    return wanted && edit_restore(edit, wanted, error);
}

static char *describe_rollback(const Task *task, const Edit *edit, int64_t version, int64_t latest)
{
    const Plan *active = plans_active(edit->plans);
    g_autofree char *what =
        active ? g_strconcat("resource plan ", active->name, NULL) : g_strdup("no active plan");
    if (!edit->active_changed)
        return g_strdup_printf("Version %" PRId64 " (%s) is what is in force. Nothing changed.",
                               version, what);
    return g_strdup_printf("%s version %" PRId64 " (%s) as version %" PRId64 ".",
                           task->statement->explain ? "It would restore" : "Restored", version,
                           what, latest + 1);
}

static bool roll_back(Task *task, Edit *edit, Store *store, GError **error)
{
    const IntegerOption *asked = &task->statement->version;
    int64_t latest = versions_latest(store);
    int64_t version = asked->given ? asked->value : versions_previous(store);
    g_autofree char *ddl = NULL;
    if (!versions_find(store, version, &ddl))
        return refuse_version(asked, latest, error);
    if (!restore(edit, ddl, error)) {
        g_prefix_error(error, "Version %" PRId64 " cannot be restored: ", version);
        return false;
    }
    const Plan *active = plans_active(edit->plans);
    g_autofree char *title = g_strdup_printf("ROLLBACK TO VERSION %" PRId64, version);
    plan_task_describe(task, title, active ? active->name : NULL);
    g_ptr_array_insert(edit->lines, 0, describe_rollback(task, edit, version, latest));
    task_set_columns(task, "line string");
    task_add_lines(task, edit->lines);
    return true;
}

static bool edit(Task *task, GError **error)
{
    return plan_task_edit(task, task->statement->kind == STATEMENT_APPLY ? apply_script : roll_back,
                          error);
}

const StatementType apply_statement = {
    .stages = (const Stage[]){{.on_clerk = edit}, {.on_loop = plan_task_put_in_force}, {0}},
    .scope = SCOPE_CONTROL,
    .admin_only = "change resource plans",
    .state_size = sizeof(PlanChange),
    .end = plan_task_end,
};
