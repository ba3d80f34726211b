#include "server/statement/plans/apply.h"

#include <inttypes.h>

#include "base/error.h"
#include "server/statement/plans/plan_task.h"
#include "server/statement/plans/script.h"
#include "store/plans.h"
#include "store/versions.h"
#include "wm/plan/edit_install.h"

/* A script is read ahead, so that the clerk has only to install its plan. */
typedef struct {
    PlanChange change;
    Plan *wanted;
    GPtrArray *notices;
    char *active; /* the plan in force at that time, which the script may stand for */
} Applying;

static const char *name_in_force(GHashTable *plans)
{
    const Plan *active = plans_active(plans);
    return active ? active->name : NULL;
}

static bool read_ahead(Task *task, Store *store, GError **error)
{
    Applying *applying = task->state;
    g_autoptr(GHashTable) plans = store_read_plans(store);
    if (!plans)
        return false;
    g_auto(Edit) edit = {0};
    edit_init(&edit, plans, task->host);
    applying->wanted = script_read_plan(task->statement->value, &edit, error);
    applying->notices = g_steal_pointer(&edit.notices);
    applying->active = g_strdup(name_in_force(plans));
    return applying->wanted != NULL;
}

static Plan *take_wanted(Task *task, Edit *edit, GError **error)
{
    Applying *applying = task->state;
    if (g_strcmp0(applying->active, name_in_force(edit->plans)) != 0)
        return script_read_plan(task->statement->value, edit, error);
    g_ptr_array_extend_and_steal(edit->notices, g_steal_pointer(&applying->notices));
    return g_steal_pointer(&applying->wanted);
}

static bool apply_script(Task *task, Edit *edit, Store *store G_GNUC_UNUSED, GError **error)
{
    g_autoptr(Plan) wanted = take_wanted(task, edit, error);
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

static const Stage *prepare(const Task *task)
{
    static const Stage stages[] = {{.reads_catalog = read_ahead}, {0}};
    bool has_script = task->statement->kind == STATEMENT_APPLY;
    ((PlanChange *)task->state)->work = has_script ? apply_script : roll_back;
    return has_script ? stages : NULL;
}

static void end(Task *task)
{
    Applying *applying = task->state;
    plan_task_end(task);
    plan_unref(applying->wanted);
    g_clear_pointer(&applying->notices, g_ptr_array_unref);
    g_free(applying->active);
}

const StatementType apply_statement = {
    .stages = (const Stage[]){{.choose = prepare}, {.choose = plan_task_edit}, {0}},
    .scope = SCOPE_CONTROL,
    .admin_only = "change resource plans",
    .state_size = sizeof(Applying),
    .end = end,
};
