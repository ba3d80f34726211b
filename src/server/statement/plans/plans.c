#include "server/statement/plans/plans.h"

#include "base/error.h"
#include "server/statement/plans/plan_task.h"
#include "store/schedules.h"

static void list_plans(Task *task, GHashTable *plans)
{
    task_set_columns(task, "rp_name string,status string,query_parallelism int");
    g_autoptr(GPtrArray) sorted = plan_sorted(plans);
    for (guint i = 0; i < sorted->len; i++) {
        const Plan *plan = sorted->pdata[i];
        task_add_row(task, "ttI", plan->name, plan_status_names[plan->status],
                     (int)plan->parallelism);
    }
}

static void report(Task *task, const Edit *edit)
{
    CommandKind kind = task->statement->command.kind;
    if (kind == CMD_SHOW_PLANS) {
        list_plans(task, edit->plans);
    } else if (command_is_read_only(kind)) {
        task_set_columns(task, kind == CMD_VALIDATE_PLAN ? "error string" : "line string");
        task_add_lines(task, edit->lines);
    }
}

static const char *effect_of(const Edit *edit)
{
    if (edit->active_changed)
        return " and change the plan in force";
    return edit->changes->len ? "" : " and change nothing";
}

/* No edit may take away a name that a schedule activates. */
static bool check_schedules(const Edit *edit, Store *store, GError **error)
{
    for (guint i = 0; i < edit->changes->len; i++) {
        const char *plan = g_array_index(edit->changes, Change, i).plan;
        g_autofree char *schedule =
            g_hash_table_contains(edit->plans, plan) ? NULL : schedules_of_plan(store, plan);
        if (schedule) {
            error_set(error, ERR_WRONG_STATE,
                      "Resource plan %s must keep its name, as schedule %s activates it", plan,
                      schedule);
            return error_hint(error, "Run DROP SCHEDULE %s first.", schedule);
        }
    }
    return true;
}

static void warn_of_schedule(Edit *edit, Store *store, const char *plan)
{
    g_autofree char *schedule = schedules_of_plan(store, plan);
    if (schedule)
        edit_notice(edit, "Schedule %s will fail to activate %s until it is enabled again.",
                    schedule, plan);
}

static bool edit_plans(Task *task, Edit *edit, Store *store, GError **error)
{
    const Command *command = &task->statement->command;
    bool applied = edit_apply(edit, command, error) && check_schedules(edit, store, error);
    if (applied && command->kind == CMD_DISABLE_PLAN)
        warn_of_schedule(edit, store, command->plan);
    if (task->statement->explain)
        return plan_task_explain(task, edit, effect_of(edit), error);
    if (applied)
        report(task, edit);
    return applied;
}

static bool begin(Task *task, GError **error G_GNUC_UNUSED)
{
    const Command *command = &task->statement->command;
    ((PlanChange *)task->state)->work = edit_plans;
    plan_task_describe(task, command_title(command->kind), command->plan);
    return command_is_read_only(command->kind) || task_require_admin(task, "change resource plans");
}

const StatementType plans_statement = {
    .stages = (const Stage[]){{.on_loop = begin}, {.choose = plan_task_edit}, {0}},
    .scope = SCOPE_CONTROL,
    .state_size = sizeof(PlanChange),
    .end = plan_task_end,
};
