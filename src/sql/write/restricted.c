#include "sql/write/restricted.h"

#include "sql/query/bind/restriction.h"
#include "sql/stored.h"
#include "table/constraint.h"
#include "table/policy.h"

static bool refuse(Write *write, const char *what, const char *name)
{
    return restriction_refuse(write->binder, NULL, write->table,
                              build_text(&write->binder->build, "%s%s", what, name));
}

/* It would be put to the real value, beside others of the user's choice. */
static bool check_constraints(Write *write, const char *masked)
{
    for (guint i = 0; i < constraint_count(write->table); i++) {
        Constraint constraint = constraint_at(write->table, i);
        g_autoptr(json_t) names = json_object();
        if (constraint.kind == CONSTRAINT_CHECK && constraint.enabled)
            stored_gather_names(constraint.text, names);
        if (json_object_get(names, masked))
            return refuse(write, "an update under a CHECK of the column ", masked);
    }
    return true;
}

/* Setting it could lift the mask, as of `if(owner = current_user(), ssn, NULL)`. */
static bool is_read_by_mask(const json_t *policies, const char *name)
{
    for (size_t i = 0; i < json_array_size(policies); i++) {
        AccessPolicy policy = policy_at(policies, i);
        const char *written = NULL;
        json_t *entry = NULL;
        json_object_foreach (json_object_get(policy.context, CONTEXT_COLUMNS), written, entry)
            if (policy.column && json_text_is(entry, "name", name) &&
                policy_find_mask(policies, policy.column) == (int)i)
                return true;
    }
    return false;
}

static bool check_update(Write *write, OldRow old, Exprs row)
{
    for (guint i = 0; i < row.count; i++) {
        const char *name = target_column(write, i)->name;
        bool is_masked = policy_find_mask(write->table->policies, name) >= 0;
        if (row.at[i] != old.columns.at[i] &&
            (is_masked || is_read_by_mask(write->table->policies, name)))
            return refuse(write, "setting the column ", name);
        if (is_masked && !check_constraints(write, name))
            return false;
    }
    return true;
}

bool restricted_check(Write *write, WriteKind kind, const QueryNode *query)
{
    if (!write->table->policies || kind == WRITE_INSERT)
        return true;
    if (kind != WRITE_ROWS)
        return refuse(write, write->statement, kind == WRITE_OVERWRITE ? " OVERWRITE" : "");
    if (query->kind == QUERY_MODIFICATION)
        return !query->modification.inserts ||
               check_update(write, query->modification.old, query->modification.row);
    for (guint i = 0; i < query->merge.actions->len; i++) {
        const MergeAction *action = query->merge.actions->pdata[i];
        if (action->side != SIDE_SOURCE && !check_update(write, query->merge.old, action->row))
            return false;
    }
    return true;
}
