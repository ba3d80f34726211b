#include "server/statement/plans/schedules.h"

#include "base/error.h"
#include "server/run/schedule/cron.h"
#include "server/run/schedule/timetable.h"
#include "server/statement/plans/plan_task.h"
#include "store/schedules.h"
#include "wm/plan/edit_status.h"

#define MAX_SCHEDULES 100

/* A plan that cannot be activated is refused now, and not in the night. */
static bool enable_plan(Edit *edit, const char *name, GError **error)
{
    const Plan *plan = edit_find_plan(edit, name, error);
    g_autoptr(Plan) valid = plan ? edit_enabled_copy(plan, edit->host, error) : NULL;
    if (!valid || plan->status != PLAN_DISABLED)
        return valid != NULL;
    edit_notice(edit, "Resource plan %s is now ENABLED, so that it can be activated.", name);
    return edit_apply(edit, &(Command){.kind = CMD_ENABLE_PLAN, .plan = name}, error);
}

static void warn_of_clashes(Edit *edit, const GArray *others, const Schedule *schedule)
{
    for (guint i = 0; i < others->len; i++) {
        const Schedule *other = &g_array_index(others, Schedule, i);
        if (other->next_time == schedule->next_time && !g_str_equal(other->plan, schedule->plan))
            edit_notice(edit, "Warning: schedule %s is due then too. The first by name prevails.",
                        other->name);
    }
}

static bool create_schedule(Task *task, Edit *edit, Store *store, GError **error)
{
    const Statement *statement = task->statement;
    const char *zone = statement->time_zone ? statement->time_zone : zone_name(task->zone);
    g_autoptr(Cron) cron = cron_parse(statement->value, zone, error);
    if (!cron)
        return false;
    if (schedules_contain(store, statement->name))
        return statement->tolerant ||
               error_set(error, ERR_EXISTS, "Schedule %s already exists", statement->name);
    g_autoptr(GArray) others = schedules_load(store);
    if (others->len >= MAX_SCHEDULES)
        return error_set(error, ERR_LIMIT, "There can be at most %d schedules", MAX_SCHEDULES);
    if (!enable_plan(edit, statement->command.plan, error))
        return false;

    Schedule schedule = {.name = (char *)statement->name,
                         .cron = (char *)statement->value,
                         .time_zone = (char *)zone,
                         .plan = (char *)statement->command.plan,
                         .author = task->session->user,
                         .next_time = cron_next(cron, g_get_real_time())};
    g_autofree char *first = cron_format_time(cron, schedule.next_time);
    edit_notice(edit, "Schedule %s first activates %s on %s.", schedule.name, schedule.plan, first);
    warn_of_clashes(edit, others, &schedule);
    if (!statement->explain)
        schedules_add(store, &schedule);
    return true;
}

static bool drop_schedule(const Statement *statement, Store *store, GError **error)
{
    if (!schedules_contain(store, statement->name))
        return statement->tolerant ||
               error_set(error, ERR_NOT_FOUND, "Schedule %s does not exist", statement->name);
    if (!statement->explain)
        schedules_remove(store, statement->name);
    return true;
}

static bool edit_schedules(Task *task, Edit *edit, Store *store, GError **error)
{
    bool done = task->statement->kind == STATEMENT_CREATE_SCHEDULE
                    ? create_schedule(task, edit, store, error)
                    : drop_schedule(task->statement, store, error);
    return task->statement->explain ? plan_task_explain(task, edit, "", error) : done;
}

static bool begin(Task *task, GError **error G_GNUC_UNUSED)
{
    bool creates = task->statement->kind == STATEMENT_CREATE_SCHEDULE;
    plan_task_describe(task, creates ? "CREATE SCHEDULE" : "DROP SCHEDULE", task->statement->name);
    ((PlanChange *)task->state)->work = edit_schedules;
    return true;
}

static bool review_timetable(Task *task, GError **error G_GNUC_UNUSED)
{
    timetable_review(task->server->timetable);
    return true;
}

const StatementType schedules_statement = {
    .stages =
        (const Stage[]){
            {.on_loop = begin}, {.choose = plan_task_edit}, {.on_loop = review_timetable}, {0}},
    .scope = SCOPE_CONTROL,
    .admin_only = "change schedules",
    .state_size = sizeof(PlanChange),
    .end = plan_task_end,
};
