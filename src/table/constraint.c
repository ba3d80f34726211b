#include "table/constraint.h"

const char *const constraint_words[CONSTRAINT_KINDS] = {
    "PRIMARY KEY", "FOREIGN KEY", "UNIQUE", "NOT NULL", "DEFAULT", "CHECK",
};

static json_t *list_of(const Table *table)
{
    return json_object_get(table->declaration, DECLARED_CONSTRAINTS);
}

guint constraint_count(const Table *table)
{
    return (guint)json_array_size(list_of(table));
}

Constraint constraint_at(const Table *table, guint index)
{
    const json_t *entry = json_array_get(list_of(table), index);
    const json_t *columns = json_object_get(entry, "columns");
    ConstraintKind kind = 0;
    while (kind < CONSTRAINT_CHECK && !json_text_is(entry, "kind", constraint_words[kind]))
        kind++;
    return (Constraint){.kind = kind,
                        .name = json_text_of(entry, "name"),
                        .columns = columns,
                        .column = json_string_value(json_array_get(columns, 0)),
                        .text = json_text_of(entry, "text"),
                        .enabled = json_flag_of(entry, "enabled"),
                        .rely = json_flag_of(entry, "rely"),
                        .parent_database = json_text_of(entry, "parent_database"),
                        .parent_table = json_text_of(entry, "parent_table"),
                        .parent_columns = json_object_get(entry, "parent_columns")};
}

bool constraint_is_key(ConstraintKind kind)
{
    return kind <= CONSTRAINT_UNIQUE;
}

json_t *constraint_list(Table *table)
{
    if (!list_of(table))
        json_object_set_new(table->declaration, DECLARED_CONSTRAINTS, json_array());
    return list_of(table);
}
