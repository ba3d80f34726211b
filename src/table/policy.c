#include "table/policy.h"

json_t *policy_to_json(const AccessPolicy *policy)
{
    return json_pack("{ss ss ss ss* si ss ss ss sI sO}", "database", policy->database, "table",
                     policy->table, "name", policy->name, "column", policy->column, "kind",
                     (int)policy->principal.kind, "principal", policy->principal.name, "expression",
                     policy->expression, "author", policy->author, "time", (json_int_t)policy->time,
                     "context", policy->context);
}

AccessPolicy policy_of(const json_t *object)
{
    return (AccessPolicy){
        .database = json_text_of(object, "database"),
        .table = json_text_of(object, "table"),
        .name = json_text_of(object, "name"),
        .column = json_text_of(object, "column"),
        .principal = {(PrincipalKind)json_integer_of(object, "kind"),
                      json_text_of(object, "principal")},
        .expression = json_text_of(object, "expression"),
        .author = json_text_of(object, "author"),
        .time = json_integer_of(object, "time"),
        .context = json_object_get(object, "context"),
    };
}

AccessPolicy policy_at(const json_t *list, size_t index)
{
    return policy_of(json_array_get(list, index));
}

const char *policy_kind(const AccessPolicy *policy)
{
    return policy->column ? POLICY_MASK : POLICY_FILTER;
}

const char *policy_noun(const AccessPolicy *policy)
{
    return policy->column ? "column mask" : "row filter";
}

/* A user comes before a group, that before a role, and everyone last. */
static int breadth_of(Principal principal)
{
    return (int)principal.kind +
           (principal.kind == PRINCIPAL_ROLE && g_str_equal(principal.name, PUBLIC_ROLE));
}

int policy_find_mask(const json_t *list, const char *column)
{
    int found = -1, narrowest = G_MAXINT;
    for (size_t i = 0; i < json_array_size(list); i++) {
        AccessPolicy policy = policy_at(list, i);
        if (g_strcmp0(policy.column, column) == 0 && breadth_of(policy.principal) < narrowest) {
            found = (int)i;
            narrowest = breadth_of(policy.principal);
        }
    }
    return found;
}

json_t *policy_describe_column(const Column *column)
{
    g_autofree char *type = datatype_format(column->type);
    return json_pack("{ss ss}", "name", column->name, "type", type);
}

int policy_find_column(const Table *table, const json_t *entry)
{
    const char *name = json_text_of(entry, "name");
    int place = name ? table_find_column(table, name) : -1;
    g_autoptr(json_t) now = place < 0 ? NULL : policy_describe_column(table->columns->pdata[place]);
    return json_equal(now, entry) ? place : -1;
}
