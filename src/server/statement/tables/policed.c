#include "server/statement/tables/policed.h"

#include "base/error.h"
#include "catalog/change.h"
#include "server/statement/tables/constraints.h"
#include "store/policies.h"

/* The table's policies, as a new list, with the names that their columns are getting. */
static json_t *list_renamed(const Task *task, Store *store)
{
    const Table *table = task->table;
    if (table->session || !constraints_may_change_columns(task))
        return json_array();
    json_t *policies = policies_of(store, table->catalog, table->database, table->name);
    g_autoptr(json_t) fates = constraints_find_fates(task, table);
    for (size_t i = 0; i < json_array_size(policies); i++) {
        AccessPolicy policy = policy_at(policies, i);
        const char *written = NULL;
        json_t *entry = NULL;
        json_object_foreach (json_object_get(policy.context, CONTEXT_COLUMNS), written, entry) {
            json_t *fate = json_object_get(fates, json_text_of(entry, "name"));
            if (fate)
                json_object_set(entry, "name", fate);
        }
        if (policy.column && json_text_of(fates, policy.column)) {
            policy.column = json_text_of(fates, policy.column);
            json_array_set_new(policies, i, policy_to_json(&policy));
        }
    }
    return policies;
}

/*
 * Plain files give their values to a column by its place or by its name, so another column must
 * take over neither.
 */
static bool keeps_values(const Table *old, const Table *table, const char *old_name,
                         const char *written, int place)
{
    if (table->format == FORMAT_ICEBERG)
        return true;
    int namesake = table_find_column(table, written);
    return (namesake < 0 || namesake == place) &&
           ((guint)place >= table_data_columns(table) || table_find_column(old, old_name) == place);
}

static bool check_policy(const Table *old, const Table *table, AccessPolicy before,
                         AccessPolicy after, GError **error)
{
    const json_t *entries = json_object_get(after.context, CONTEXT_COLUMNS);
    const char *written = NULL;
    json_t *entry = NULL;
    json_object_foreach (json_object_get(before.context, CONTEXT_COLUMNS), written, entry) {
        const char *old_name = json_text_of(entry, "name");
        int place = policy_find_column(table, json_object_get(entries, written));
        if (place >= 0 && keeps_values(old, table, old_name, written, place))
            continue;
        error_set(error, ERR_INVALID, "The %s %s needs the column %s as it is",
                  policy_noun(&before), before.name, old_name);
        return error_hint(error, "Use DROP %s first.", policy_kind(&before));
    }
    return true;
}

bool policed_check_columns(const Task *task, Store *store, GError **error)
{
    const Table *table = task->table;
    g_autoptr(json_t) after = list_renamed(task, store);
    g_autoptr(Table) old = json_array_size(after) ? catalog_reread(store, table) : NULL;
    if (!old)
        return true;
    g_autoptr(json_t) before = policies_of(store, table->catalog, table->database, table->name);
    for (size_t i = 0; i < json_array_size(before); i++)
        if (!check_policy(old, table, policy_at(before, i), policy_at(after, i), error))
            return false;
    return true;
}

void policed_follow_columns(const Task *task, Store *store)
{
    g_autoptr(json_t) policies = list_renamed(task, store);
    for (size_t i = 0; i < json_array_size(policies); i++) {
        AccessPolicy policy = policy_at(policies, i);
        policies_put(store, task->table->catalog, &policy);
    }
}
