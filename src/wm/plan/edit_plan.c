#include "wm/plan/edit_plan.h"

#include <string.h>

#include "base/error.h"
#include "wm/plan/ddl.h"
#include "wm/plan/show.h"
#include "wm/plan/validate.h"

static bool check_parallelism(const Command *command, GError **error)
{
    if (command->parallelism.given && command->parallelism.value == 0)
        return error_set(error, ERR_INVALID, "Query parallelism should be positive.");
    return true;
}

static bool check_name_is_free(const Edit *edit, const char *name, GError **error)
{
    return !g_hash_table_contains(edit->plans, name) ||
           error_set(error, ERR_PLAN_EXISTS, "Resource plan %s already exists", name);
}

static Plan *new_plan_with_automatic_pool(const Command *command)
{
    Plan *plan = plan_new(command->plan);
    Pool *pool = plan_add_pool(plan, AUTOMATIC_POOL);
    pool->automatic = true;
    pool->fraction = 1;
    pool->parallelism = AUTOMATIC_POOL_PARALLELISM;
    if (command->parallelism.given)
        pool->parallelism = plan->parallelism = command->parallelism.value;
    plan->default_pool = g_strdup(pool->path);
    return plan;
}

bool edit_plan_create(Edit *edit, const Command *command, GError **error)
{
    if (command->tolerant && g_hash_table_contains(edit->plans, command->plan))
        return true;
    if (!check_name_is_free(edit, command->plan, error) || !check_parallelism(command, error))
        return false;

    const Plan *model = NULL;
    if (command->other_plan && !(model = edit_find_plan(edit, command->other_plan, error)))
        return false;
    Plan *plan = model ? plan_copy(model, command->plan) : new_plan_with_automatic_pool(command);
    plans_add(edit->plans, plan);
    edit_touch(edit, CHANGE_WHOLE_PLAN, plan, NULL);
    return true;
}

bool edit_plan_alter(Edit *edit, const Command *command, GError **error)
{
    Plan *plan = edit_find_disabled_plan(edit, command->plan, error);
    if (!plan || !check_parallelism(command, error))
        return false;
    if (command->default_pool.value) {
        Pool *pool = edit_find_pool(plan, command->default_pool.value, error);
        if (!pool)
            return false;
        pool->automatic = false;
        edit_touch(edit, CHANGE_POOL, plan, pool->path);
    }
    if (command->default_pool.given)
        plan_set_text(&plan->default_pool, command->default_pool.value);
    if (command->parallelism.given)
        plan->parallelism = command->parallelism.value;
    edit_touch(edit, CHANGE_PLAN, plan, NULL);
    return true;
}

bool edit_plan_rename(Edit *edit, const Command *command, GError **error)
{
    Plan *plan = edit_find_disabled_plan(edit, command->plan, error);
    if (!plan || strcmp(plan->name, command->other_plan) == 0)
        return plan != NULL;
    if (!check_name_is_free(edit, command->other_plan, error))
        return false;
    edit_rename(edit, plan, command->other_plan);
    return true;
}

bool edit_plan_drop(Edit *edit, const Command *command, GError **error)
{
    const Plan *plan = edit_find_plan(edit, command->plan, command->tolerant ? NULL : error);
    if (!plan)
        return command->tolerant;
    if (plan->status == PLAN_ACTIVE)
        return error_set(error, ERR_WRONG_STATE, "Cannot drop an active resource plan");
    edit_touch(edit, CHANGE_WHOLE_PLAN, plan, NULL);
    g_hash_table_remove(edit->plans, command->plan);
    return true;
}

bool edit_plan_validate(Edit *edit, const Command *command, GError **error)
{
    const Plan *plan = edit_find_plan(edit, command->plan, error);
    if (!plan)
        return false;
    g_autoptr(Validation) validation = validate_plan(plan, edit->host);
    for (guint i = 0; i < validation->errors->len; i++)
        g_ptr_array_add(edit->lines, g_strdup(validation->errors->pdata[i]));
    for (guint i = 0; i < validation->warnings->len; i++)
        g_ptr_array_add(edit->lines, g_strconcat("warn: ", validation->warnings->pdata[i], NULL));
    return true;
}

bool edit_plan_show(Edit *edit, const Command *command, GError **error)
{
    const Plan *plan = edit_find_plan(edit, command->plan, error);
    if (plan)
        show_plan(plan, edit->lines);
    return plan != NULL;
}

bool edit_plan_show_create(Edit *edit, const Command *command, GError **error)
{
    const Plan *plan = edit_find_plan(edit, command->plan, error);
    if (plan)
        g_ptr_array_extend_and_steal(edit->lines, ddl_statements(plan));
    return plan != NULL;
}
