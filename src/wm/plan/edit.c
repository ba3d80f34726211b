#include "wm/plan/edit.h"

#include "base/error.h"
#include "wm/plan/edit_mapping.h"
#include "wm/plan/edit_plan.h"
#include "wm/plan/edit_pool.h"
#include "wm/plan/edit_status.h"
#include "wm/plan/edit_trigger.h"

static const struct {
    const char *title;
    bool (*apply)(Edit *edit, const Command *command, GError **error);
} commands[CMD_COUNT] = {
    [CMD_CREATE_PLAN] = {"CREATE RESOURCE PLAN", edit_plan_create},
    [CMD_ALTER_PLAN] = {"ALTER RESOURCE PLAN", edit_plan_alter},
    [CMD_RENAME_PLAN] = {"RENAME RESOURCE PLAN", edit_plan_rename},
    [CMD_VALIDATE_PLAN] = {"VALIDATE RESOURCE PLAN", edit_plan_validate},
    [CMD_ENABLE_PLAN] = {"ENABLE RESOURCE PLAN", edit_status_enable},
    [CMD_ACTIVATE_PLAN] = {"ACTIVATE RESOURCE PLAN", edit_status_activate},
    [CMD_DISABLE_PLAN] = {"DISABLE RESOURCE PLAN", edit_status_disable},
    [CMD_REPLACE_PLAN] = {"REPLACE RESOURCE PLAN", edit_status_replace},
    [CMD_DROP_PLAN] = {"DROP RESOURCE PLAN", edit_plan_drop},
    [CMD_SHOW_PLANS] = {"SHOW RESOURCE PLANS", NULL},
    [CMD_SHOW_PLAN] = {"SHOW RESOURCE PLAN", edit_plan_show},
    [CMD_SHOW_CREATE_PLAN] = {"SHOW CREATE RESOURCE PLAN", edit_plan_show_create},
    [CMD_ENABLE_MANAGEMENT] = {"ENABLE WORKLOAD MANAGEMENT", edit_status_enable_management},
    [CMD_DISABLE_MANAGEMENT] = {"DISABLE WORKLOAD MANAGEMENT", edit_status_disable_management},
    [CMD_CREATE_POOL] = {"CREATE POOL", edit_pool_create},
    [CMD_ALTER_POOL] = {"ALTER POOL", edit_pool_alter},
    [CMD_DROP_POOL] = {"DROP POOL", edit_pool_drop},
    [CMD_CREATE_TRIGGER] = {"CREATE TRIGGER", edit_trigger_create},
    [CMD_ALTER_TRIGGER] = {"ALTER TRIGGER", edit_trigger_alter},
    [CMD_DROP_TRIGGER] = {"DROP TRIGGER", edit_trigger_drop},
    [CMD_ATTACH_TRIGGER] = {"ATTACH TRIGGER", edit_trigger_set_attached},
    [CMD_DETACH_TRIGGER] = {"DETACH TRIGGER", edit_trigger_set_attached},
    [CMD_CREATE_MAPPING] = {"CREATE MAPPING", edit_mapping_apply},
    [CMD_ALTER_MAPPING] = {"ALTER MAPPING", edit_mapping_apply},
    [CMD_DROP_MAPPING] = {"DROP MAPPING", edit_mapping_apply},
};

GHashTable *plans_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)plan_unref);
}

void plans_add(GHashTable *plans, Plan *plan)
{
    g_hash_table_replace(plans, plan->name, plan);
}

static gboolean is_active(void *name G_GNUC_UNUSED, void *plan, void *data G_GNUC_UNUSED)
{
    return ((Plan *)plan)->status == PLAN_ACTIVE;
}

Plan *plans_active(GHashTable *plans)
{
    return g_hash_table_find(plans, is_active, NULL);
}

static void change_clear(void *data)
{
    Change *change = data;
    g_free(change->plan);
    g_free(change->name);
}

void edit_init(Edit *edit, GHashTable *plans, PlanHost host)
{
    *edit = (Edit){
        .plans = plans,
        .host = host,
        .changes = g_array_new(FALSE, FALSE, sizeof(Change)),
        .notices = g_ptr_array_new_with_free_func(g_free),
        .lines = g_ptr_array_new_with_free_func(g_free),
    };
    g_array_set_clear_func(edit->changes, change_clear);
}

void edit_clear(Edit *edit)
{
    g_clear_pointer(&edit->changes, g_array_unref);
    g_clear_pointer(&edit->notices, g_ptr_array_unref);
    g_clear_pointer(&edit->lines, g_ptr_array_unref);
}

bool edit_apply(Edit *edit, const Command *command, GError **error)
{
    return !commands[command->kind].apply || commands[command->kind].apply(edit, command, error);
}

const char *command_title(CommandKind kind)
{
    return commands[kind].title;
}

bool command_is_read_only(CommandKind kind)
{
    return kind == CMD_SHOW_PLANS || kind == CMD_SHOW_PLAN || kind == CMD_SHOW_CREATE_PLAN ||
           kind == CMD_VALIDATE_PLAN;
}

void edit_touch(Edit *edit, ChangeKind kind, const Plan *plan, const char *name)
{
    Change change = {.kind = kind, .plan = g_strdup(plan->name), .name = g_strdup(name)};
    g_array_append_val(edit->changes, change);
}

void edit_touch_mapping(Edit *edit, const Plan *plan, Entity entity, const char *name)
{
    edit_touch(edit, CHANGE_MAPPING, plan, name);
    g_array_index(edit->changes, Change, edit->changes->len - 1).entity = entity;
}

void edit_notice(Edit *edit, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_ptr_array_add(edit->notices, g_strdup_vprintf(format, args));
    va_end(args);
}

Plan *edit_find_plan(const Edit *edit, const char *name, GError **error)
{
    Plan *plan = g_hash_table_lookup(edit->plans, name);
    if (!plan)
        error_set(error, ERR_PLAN_NOT_FOUND, "Resource plan %s does not exist", name);
    return plan;
}

Plan *edit_find_disabled_plan(const Edit *edit, const char *name, GError **error)
{
    Plan *plan = edit_find_plan(edit, name, error);
    if (!plan || plan->status == PLAN_DISABLED)
        return plan;
    error_set(error, ERR_WRONG_STATE, "Resource plan must be disabled to edit it. %s is %s.", name,
              plan_status_names[plan->status]);
    if (plan->status == PLAN_ACTIVE)
        error_hint(error,
                   "To change it without a gap, edit a copy (CREATE RESOURCE PLAN copy LIKE %s), "
                   "then REPLACE ACTIVE RESOURCE PLAN WITH copy.",
                   name);
    return NULL;
}

Pool *edit_find_pool(const Plan *plan, const char *path, GError **error)
{
    Pool *pool = plan_pool(plan, path);
    if (pool)
        return pool;
    error_set(error, ERR_NOT_FOUND, "Cannot find pool: %s in resource plan %s", path, plan->name);
    const char *unprefixed = plan_path_without_name(plan, path);
    if (unprefixed && plan_pool(plan, unprefixed))
        error_hint(error, "Write %s, without the plan's name.", unprefixed);
    return NULL;
}

bool edit_check_room(const Plan *plan, GHashTable *parts, guint max, const char *noun,
                     GError **error)
{
    return g_hash_table_size(parts) < max ||
           error_set(error, ERR_LIMIT, "Resource plan %s has reached the limit of %u %s",
                     plan->name, max, noun);
}

void edit_rename(Edit *edit, Plan *plan, const char *name)
{
    edit_touch(edit, CHANGE_WHOLE_PLAN, plan, NULL);
    g_hash_table_steal(edit->plans, plan->name);
    plan_set_text(&plan->name, name);
    plans_add(edit->plans, plan);
    edit_touch(edit, CHANGE_WHOLE_PLAN, plan, NULL);
}
