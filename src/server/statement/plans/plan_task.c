#include "server/statement/plans/plan_task.h"

#include "base/log.h"
#include "server/run/governor.h"
#include "store/clerk.h"
#include "store/versions.h"

static void write_edit(Task *task, Store *store, const Edit *edit)
{
    const PlanChange *change = task->state;
    store_write_edit(store, edit);
    Activation activation = {task->session->user, change->title, NULL, g_get_real_time()};
    if (edit->active_changed)
        versions_add(store, plans_active(edit->plans), &activation);
}

static bool keep_edit(Task *task, GError **error)
{
    PlanChange *change = task->state;
    GHashTable *plans = clerk_plans(task->clerk, error);
    if (!plans)
        return false;
    Store *store = clerk_store(task->clerk);
    g_auto(Edit) edit = {0};
    g_autoptr(GError) refusal = NULL;
    edit_init(&edit, plans, task->host);

    store_begin(store);
    if (change->work(task, &edit, store, &refusal))
        write_edit(task, store, &edit);
    if (store_end(store, error))
        *error = g_steal_pointer(&refusal);
    if (*error) {
        if (edit.changes->len)
            clerk_forget_plans(task->clerk);
        return false;
    }
    g_ptr_array_extend_and_steal(task->notices, g_steal_pointer(&edit.notices));
    change->active_changed = edit.active_changed;
    if (edit.active_changed)
        change->active_plan = clerk_copy_active_plan(task->clerk);
    return true;
}

static bool try_edit(Task *task, Store *store, GError **error)
{
    const PlanChange *change = task->state;
    g_autoptr(GHashTable) plans = store_read_plans(store);
    if (!plans)
        return false;
    g_auto(Edit) edit = {0};
    edit_init(&edit, plans, task->host);
    if (!change->work(task, &edit, store, error))
        return false;
    g_ptr_array_extend_and_steal(task->notices, g_steal_pointer(&edit.notices));
    task->settled = true;
    return true;
}

bool plan_task_explain(Task *task, Edit *edit, const char *effect, GError **refusal)
{
    const PlanChange *change = task->state;
    g_autofree char *outcome = *refusal ? g_strconcat("It would fail: ", (*refusal)->message, NULL)
                                        : g_strconcat("It would succeed", effect, NULL);
    task_set_columns(task, "Explain string");
    task_add_row(task, "t", change->title);
    task_add_row(task, "t", outcome);
    if (!*refusal)
        task_add_lines(task, edit->notices);
    g_ptr_array_set_size(edit->notices, 0);
    g_clear_error(refusal);
    return true;
}

static bool put_in_force(Task *task, GError **error G_GNUC_UNUSED)
{
    const PlanChange *change = task->state;
    task_audit(task, "PLAN_CHANGE", change->object);
    log_info("%s%s%s, by %s", change->title, change->object ? ": " : "",
             change->object ? change->object : "", task->session->user);
    for (guint i = 0; i < task->notices->len; i++)
        log_info("%s", (char *)task->notices->pdata[i]);
    if (change->active_changed)
        governor_activate(task->server->governor, change->active_plan);
    return true;
}

const Stage *plan_task_edit(const Task *task)
{
    static const Stage trial[] = {{.reads_catalog = try_edit}, {0}};
    static const Stage change[] = {{.on_clerk = keep_edit}, {.on_loop = put_in_force}, {0}};
    const Statement *statement = task->statement;
    bool only_reads =
        statement->kind == STATEMENT_PLAN && command_is_read_only(statement->command.kind);
    return statement->explain || only_reads ? trial : change;
}

void plan_task_describe(Task *task, const char *title, const char *object)
{
    PlanChange *change = task->state;
    plan_set_text(&change->title, title);
    plan_set_text(&change->object, object);
}

void plan_task_end(Task *task)
{
    PlanChange *change = task->state;
    g_free(change->title);
    g_free(change->object);
    plan_unref(change->active_plan);
}
