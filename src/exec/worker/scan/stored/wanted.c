#include "exec/worker/scan/stored/wanted.h"

static const json_t *mapping_entry(Wanted wanted)
{
    for (size_t i = 0; i < json_array_size(wanted.mapping); i++) {
        const json_t *id = json_object_get(json_array_get(wanted.mapping, i), "field-id");
        if (json_is_integer(id) && json_integer_value(id) == wanted.field->id)
            return json_array_get(wanted.mapping, i);
    }
    return NULL;
}

Wanted wanted_member(Wanted parent, const GPtrArray *members, guint index)
{
    const Column *member = members->pdata[index];
    return (Wanted){member->name, member->type,
                    parent.field ? parent.field->children->pdata[index] : NULL,
                    parent.field ? json_object_get(mapping_entry(parent), "fields") : NULL};
}

static bool has_name(const json_t *entry, const char *name)
{
    const json_t *names = json_object_get(entry, "names");
    for (size_t i = 0; i < json_array_size(names); i++)
        if (g_strcmp0(json_string_value(json_array_get(names, i)), name) == 0)
            return true;
    return false;
}

bool wanted_is_mapped(const json_t *mapping, const char *name)
{
    for (size_t i = 0; i < json_array_size(mapping); i++)
        if (has_name(json_array_get(mapping, i), name))
            return true;
    return false;
}

static bool is_sure_match(Wanted wanted, const StoredField *stored)
{
    return wanted.field ? stored->id == wanted.field->id : g_str_equal(stored->name, wanted.name);
}

const StoredField *wanted_find(Wanted wanted, const StoredField *parent)
{
    for (guint i = 0; i < parent->children->len; i++)
        if (is_sure_match(wanted, stored_child(parent, i)))
            return stored_child(parent, i);
    const json_t *entry = wanted.field ? mapping_entry(wanted) : NULL;
    for (guint i = 0; i < parent->children->len; i++) {
        const StoredField *stored = stored_child(parent, i);
        if (wanted.field ? stored->id < 0 && has_name(entry, stored->name)
                         : g_str_equal(stored->folded, wanted.name))
            return stored;
    }
    return NULL;
}
