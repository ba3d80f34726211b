#include "server/statement/tables/redeclare.h"

#include "base/error.h"
#include "server/statement/tables/constraints.h"
#include "server/statement/tables/contents.h"
#include "server/statement/tables/findings.h"
#include "table/avro/declared.h"
#include "table/declaration.h"
#include "table/properties.h"

bool redeclare_applies(const Task *task)
{
    const Statement *statement = task->statement;
    if (statement->alteration == ALTER_FORMAT || statement->alteration == ALTER_SERDE_PROPERTIES)
        return declaration_has_format(task->table) && statement->draft->format != FORMAT_ICEBERG;
    return statement->alteration >= ALTER_ADD_CONSTRAINT && statement->alteration <= ALTER_LAYOUT;
}

/* A member is removed if it is null, replaced if it has columns, and otherwise amended. */
static bool change_layout(Table *table, json_t *changes, GError **error)
{
    const char *name = NULL;
    json_t *change = NULL;
    if (json_object_get(json_object_get(changes, DECLARED_BUCKETS), "columns"))
        json_object_del(table->declaration, DECLARED_ORDER);
    json_object_foreach (changes, name, change) {
        if (json_is_null(change))
            json_object_del(table->declaration, name);
        else if (json_object_get(change, "columns"))
            json_object_set_new(table->declaration, name, json_deep_copy(change));
        else if (json_object_update(json_object_get(table->declaration, name), change) != 0)
            return error_set(error, ERR_INVALID, "%s.%s has no %s", table->database, table->name,
                             name);
    }
    return true;
}

bool redeclare(Task *task, GError **error)
{
    const Statement *statement = task->statement;
    const Table *draft = statement->draft;
    Table *table = task->table;
    switch (statement->alteration) {
    case ALTER_ADD_CONSTRAINT:
        return constraints_settle(task, table, error);
    case ALTER_DROP_CONSTRAINT:
        return constraints_drop(table, statement->value, error);
    case ALTER_LAYOUT:
        return change_layout(table, draft->declaration, error);
    case ALTER_FORMAT:
        declaration_take_format(table->declaration, draft);
        break;
    default:
        break;
    }
    task_notice(task, "%s is still stored as Iceberg; this is the format that LOAD DATA expects",
                table->name);
    return properties_change(table->serde_properties, draft->serde_properties, true, error);
}

static const char *find_changed_parsing(const json_t *changes, const json_t *old)
{
    static const char *const patterns[] = {"*.delim",
                                           "*Char",
                                           "skip.*.line.count",
                                           "serialization.null.format",
                                           "serialization.encoding",
                                           "timestamp.formats"};
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)changes, name, value) {
        for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
            if (g_pattern_match_simple(patterns[i], name) &&
                g_strcmp0(json_string_value(value), json_text_of(old, name)) != 0)
                return name;
    }
    return NULL;
}

static bool check_no_schema(const Table *draft, const Table *table, GError **error)
{
    if (!declaration_has_format(table) || declaration_serde(table) != &formats[FORMAT_AVRO] ||
        (!avro_names_schema(draft->properties) && !avro_names_schema(draft->serde_properties)))
        return true;
    error_set(error, ERR_UNSUPPORTED,
              "Changing the Avro schema of a table that is stored as Iceberg is not supported");
    return error_hint(error, "Use ADD COLUMNS or CHANGE COLUMN.");
}

/* In Hive too, partitions keep the SerDe properties that they were made with. */
bool redeclare_check_parsing(Task *task, GError **error)
{
    const Table *draft = task->statement->draft;
    const Table *table = task->table;
    if (!check_no_schema(draft, table, error))
        return false;
    const char *own = find_changed_parsing(draft->properties, table->properties);
    const char *name =
        own ? own : find_changed_parsing(draft->serde_properties, table->serde_properties);
    if (!name || table->format != FORMAT_ICEBERG || !declaration_serde(table)->is_text)
        return true;
    g_autoptr(GPtrArray) files = contents_load(task, error) ? contents_files(task, error) : NULL;
    g_autoptr(json_t) paths = files ? iceberg_partitions_paths(files) : NULL;
    if (!json_array_size(paths) || (!own && findings_of(task)->metadata->spec->count))
        return files != NULL;
    error_set(error, ERR_UNSUPPORTED,
              "Changing %s is not supported while %s.%s has rows, which were parsed as they were "
              "loaded",
              name, table->database, table->name);
    return error_hint(error, "TRUNCATE the table, change it, and load the files again.");
}
