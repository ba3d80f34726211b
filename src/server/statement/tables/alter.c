/* ALTER TABLE, ALTER VIEW and COMMENT ON. Each changes task->table, which is then checked and
 * stored. */
#include "base/error.h"
#include "catalog/catalog.h"
#include "catalog/change.h"
#include "catalog/rights.h"
#include "server/core/tuning.h"
#include "server/statement/tables/constraints.h"
#include "server/statement/tables/conversion.h"
#include "server/statement/tables/draft.h"
#include "server/statement/tables/findings.h"
#include "server/statement/tables/policed.h"
#include "server/statement/tables/redeclare.h"
#include "server/statement/tables/regrant.h"
#include "server/statement/tables/statements.h"
#include "server/statement/tables/subject.h"
#include "server/statement/tables/territory.h"
#include "server/statement/tables/tracing.h"
#include "sql/definition.h"
#include "store/statistics.h"
#include "table/avro/declared.h"
#include "table/declaration.h"
#include "table/fence.h"
#include "table/location.h"
#include "table/properties.h"

static void replace_text(char **place, const char *text)
{
    g_free(*place);
    *place = g_strdup(text);
}

static const char *new_database(const Task *task)
{
    return task->statement->other_database ? task->statement->other_database
                                           : task->session_database;
}

static bool rename_table(Task *task, Store *store, GError **error)
{
    const Statement *statement = task->statement;
    const char *database = new_database(task);
    if (!g_str_equal(database, task->database) &&
        !rights_check_move(store, task->viewer, task->table, database, error))
        return false;
    subject_adopt_database(task, store, database);
    if (!catalog_has_database(store, database))
        return catalog_no_such_database(database, error);
    if (!subject_check_writable(database, error) ||
        !subject_check_new_name(statement->other_name, error) ||
        !catalog_check_free(store, task->table->session, database, statement->other_name, error))
        return false;
    replace_text(&task->table->database, database);
    replace_text(&task->table->name, statement->other_name);
    return true;
}

/* -1 with an error. */
static int find_column(const Table *table, const char *name, bool may_be_key, GError **error)
{
    int place = table_find_column(table, name);
    if (place < 0)
        error_set(error, ERR_NOT_FOUND, "%s.%s has no column %s", table->database, table->name,
                  name);
    else if (may_be_key || place < (int)table_data_columns(table))
        return place;
    else
        error_set(error, ERR_INVALID, "%s is a partition key, which keeps its name, type and place",
                  name);
    return -1;
}

static void insert_columns(Table *table, guint place, GPtrArray *columns)
{
    while (columns->len)
        g_ptr_array_insert(table->columns, (int)place,
                           g_ptr_array_steal_index(columns, columns->len - 1));
}

/* Puts the statement's columns where FIRST or AFTER says, or else at `place`. */
static bool place_columns(Table *table, const Statement *statement, const Table *draft, int place,
                          GError **error)
{
    if (statement->after) {
        place = *statement->after ? find_column(table, statement->after, false, error) + 1 : 0;
        if (*statement->after && !place)
            return false;
    }
    insert_columns(table, (guint)place, draft->columns);
    return true;
}

static bool change_column(Table *table, const Statement *statement, Table *draft, GError **error)
{
    int place = find_column(table, statement->column, false, error);
    if (place < 0)
        return false;
    Column *changed = draft->columns->pdata[0];
    if (!changed->comment)
        changed->comment = g_steal_pointer(&((Column *)table->columns->pdata[place])->comment);
    g_ptr_array_remove_index(table->columns, (guint)place);
    return place_columns(table, statement, draft, place, error);
}

static bool drop_column(Table *table, const char *name, GError **error)
{
    int place = find_column(table, name, false, error);
    if (place >= 0)
        g_ptr_array_remove_index(table->columns, (guint)place);
    return place >= 0;
}

static bool comment_on_column(Table *table, const Statement *statement, GError **error)
{
    int place = find_column(table, statement->column, true, error);
    if (place >= 0)
        replace_text(&((Column *)table->columns->pdata[place])->comment, statement->value);
    return place >= 0;
}

/* The comment is a property too, in Hive. */
static bool change_properties(Table *table, const Statement *statement, GError **error)
{
    g_autofree char *comment = g_steal_pointer(&table->comment);
    if (comment)
        json_object_set_new(table->properties, "comment", json_string(comment));
    return properties_change(table->properties, statement->draft->properties, statement->tolerant,
                             error);
}

static bool change(Task *task, Store *store, GError **error)
{
    const Statement *statement = task->statement;
    Table *draft = draft_of(task);
    Table *table = task->table;
    if (redeclare_applies(task))
        return redeclare(task, error);
    switch (statement->alteration) {
    case ALTER_NAME:
        return rename_table(task, store, error);
    case ALTER_COMMENT:
        replace_text(&table->comment, statement->value);
        break;
    case ALTER_OWNER:
        replace_text(&table->owner, statement->value);
        json_object_del(table->declaration, DECLARED_TRUSTED);
        break;
    case ALTER_PROPERTIES:
        return change_properties(table, statement, error);
    case ALTER_COLUMN_COMMENT:
        return comment_on_column(table, statement, error);
    case ALTER_LOCATION:
        replace_text(&table->location, draft->location);
        break;
    case ALTER_FORMAT:
        table->format = draft->format;
        return definition_check_readable(draft, error) &&
               properties_change(table->serde_properties, draft->serde_properties, true, error);
    case ALTER_SERDE_PROPERTIES:
        return properties_change(table->serde_properties, draft->serde_properties, true, error);
    case ALTER_REPLACE_COLUMNS:
        g_ptr_array_remove_range(table->columns, 0, table_data_columns(table));
        insert_columns(table, 0, draft->columns);
        break;
    case ALTER_ADD_COLUMNS:
        return place_columns(table, statement, draft, (int)table_data_columns(table), error);
    case ALTER_CHANGE_COLUMN:
        return change_column(table, statement, draft, error);
    case ALTER_DROP_COLUMN:
        return drop_column(table, statement->column, error);
    default:
        return subject_check_iceberg(table, error);
    }
    return true;
}

/* Some properties say how the files are read. */
static bool outdates_statistics(const Task *task)
{
    const Statement *statement = task->statement;
    if (redeclare_applies(task))
        return false;
    g_autoptr(GPtrArray) names = properties_sorted_names(statement->draft->properties);
    for (guint i = 0; i < names->len; i++)
        if (!g_str_equal(names->pdata[i], "comment") &&
            !g_str_equal(names->pdata[i], PURGE_PROPERTY))
            return true;
    return statement->alteration >= ALTER_LOCATION && statement->alteration != ALTER_ADD_COLUMNS;
}

/* It goes by position, so moving or dropping a column can fail too. */
static bool check_types(const Table *old, const Table *table, GError **error)
{
    for (guint i = 0; i < MIN(table_data_columns(old), table_data_columns(table)); i++) {
        const Column *from = old->columns->pdata[i];
        const Column *to = table->columns->pdata[i];
        if (!conversion_is_compatible(from->type, to->type))
            return error_set(error, ERR_INVALID,
                             "With " TYPE_CHANGES_SETTING "=true, the type of %s must be "
                             "compatible with that of the column in its place",
                             to->name);
    }
    return true;
}

static bool store_change(Task *task, Store *store, GError **error)
{
    if (findings_of(task)->schema_columns)
        table_take_stored_columns(task->table, findings_of(task)->schema_columns);
    if (!constraints_follow(task, task->table, error) ||
        !subject_settle_definition(task->table, error) ||
        !policed_check_columns(task, store, error))
        return false;
    g_autoptr(GArray) grants = regrant_note(task, store);
    policed_follow_columns(task, store);
    fence_take_all(task->table, draft_of(task));
    catalog_update_table(store, task->table);
    regrant_follow(task, store, grants);
    tracing_follow_alteration(task, store);
    if (outdates_statistics(task))
        statistics_drop(store, task->table);
    stages_note_change(task, table_is_view(task->table) ? "ALTER_VIEW" : "ALTER_TABLE");
    return true;
}

static bool alter(Task *task, Store *store, GError **error)
{
    return subject_find_again(task, store, error) && change(task, store, error) &&
           store_change(task, store, error);
}

static bool alter_compatibly(Task *task, Store *store, GError **error)
{
    if (!subject_find_again(task, store, error))
        return false;
    g_autoptr(Table) old = table_copy(task->table);
    return change(task, store, error) && check_types(old, task->table, error) &&
           store_change(task, store, error);
}

static bool check_location(Task *task, GError **error)
{
    Table *draft = draft_of(task);
    g_autofree char *given = g_steal_pointer(&draft->location);
    return !given || (draft->location = location_check(given, task->data_dirs, error));
}

static bool changes_columns(Alteration alteration)
{
    return alteration == ALTER_REPLACE_COLUMNS || alteration == ALTER_ADD_COLUMNS ||
           alteration == ALTER_CHANGE_COLUMN || alteration == ALTER_DROP_COLUMN;
}

/* An Avro table that declares a schema has the columns of that. */
static bool read_avro_schema(Task *task, GError **error)
{
    const Statement *statement = task->statement;
    const char *property = avro_schema_property(task->table);
    if (property && changes_columns(statement->alteration)) {
        error_set(error, ERR_INVALID, "The columns of %s come from its %s", task->table->name,
                  property);
        return error_hint(error, "Set that to another schema.");
    }
    g_autoptr(Table) altered = table_copy(task->table);
    fence_take_all(altered, draft_of(task));
    json_t **sets[] = {&altered->properties, &altered->serde_properties};
    const json_t *changes[] = {statement->draft->properties, statement->draft->serde_properties};
    bool bears_on_schema = statement->alteration == ALTER_FORMAT;
    if (bears_on_schema)
        altered->format = statement->draft->format;
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++) {
        g_autoptr(json_t) shared = *sets[i];
        *sets[i] = json_copy(shared);
        json_object_update(*sets[i], (json_t *)changes[i]);
        bears_on_schema |= avro_names_schema(changes[i]);
    }
    return !bears_on_schema || !avro_schema_property(altered) ||
           (findings_of(task)->schema_columns =
                avro_declared_columns(altered, task->data_dirs, error));
}

/* It is how a table of ours gets out of the way of one that the metastore has. */
static bool find_to_rename(Task *task, Store *store, GError **error)
{
    task->viewer->skips_metastore = true;
    bool is_ours = subject_find_for(task, store, PRIVILEGE_ALTER, NULL);
    task->viewer->skips_metastore = false;
    if (!is_ours)
        return subject_find_for(task, store, PRIVILEGE_ALTER, error);
    const char *database = new_database(task);
    bool may_move = g_str_equal(database, task->database) ||
                    rights_check_move(store, task->viewer, task->table, database, error);
    subject_adopt_database(task, store, database);
    return may_move && catalog_check_free(store, task->table->session, database,
                                          task->statement->other_name, error);
}

static bool find(Task *task, Store *store, GError **error)
{
    const Statement *statement = task->statement;
    bool renames = statement->alteration == ALTER_NAME && catalog_has_metastore();
    if (!subject_check_writable(task->database, error) ||
        !(renames ? find_to_rename(task, store, error)
                  : subject_find_for(task, store, PRIVILEGE_ALTER, error)))
        return false;
    /* Only its query gives a materialized view columns and rows. */
    bool shapes = statement->alteration >= ALTER_LOCATION;
    if ((statement->materialized || shapes) &&
        !subject_check_materialized(task->table, !shapes, error))
        return false;
    return statement->alteration == ALTER_COLUMN_COMMENT ||
           subject_check_kind(task->table, statement->kind == STATEMENT_ALTER_VIEW, error);
}

/* The ALTER privilege does not reach paths, views, owners, or whether others' files may change. */
static bool guard(Task *task, Store *store, GError **error)
{
    const Statement *statement = task->statement;
    const json_t *properties = statement->draft->properties;
    bool takes_files =
        !task->table->managed && (properties_find_folded(properties, PURGE_PROPERTY) ||
                                  properties_find_folded(properties, "EXTERNAL") ||
                                  properties_find_folded(properties, HANDED_OVER_PROPERTY));
    if (task->viewer->guarded && statement->alteration == ALTER_OWNER)
        return error_set(error, ERR_DENIED,
                         "Permission denied: only an administrator may set an owner");
    if (task->viewer->guarded && task->table->format == FORMAT_VIEW)
        return task->table->session ||
               rights_check_administration(store, task->viewer, task->database, "alter its views",
                                           error);
    return territory_check_statement(task, store, error) &&
           (takes_files ? territory_check_files : territory_check_table)(task, store, error);
}

/* ADD IF NOT EXISTS COLUMNS leaves those that the table has. */
static bool pass_over_columns(Task *task, GError **error G_GNUC_UNUSED)
{
    GPtrArray *columns = draft_of(task)->columns;
    if (task->statement->alteration != ALTER_ADD_COLUMNS || !task->statement->tolerant)
        return true;
    for (guint i = columns->len; i-- > 0;)
        if (table_find_column(task->table, ((Column *)columns->pdata[i])->name) >= 0)
            g_ptr_array_remove_index(columns, i);
    task->settled = !columns->len;
    return true;
}

static const Stage *stages_for_format(const Task *task)
{
    static const Stage in_catalog_alone[] = {
        {.on_thread = check_location}, {.on_thread = read_avro_schema}, {.in_catalog = alter}, {0}};
    static const Stage compatibly[] = {{.on_thread = check_location},
                                       {.on_thread = read_avro_schema},
                                       {.in_catalog = alter_compatibly},
                                       {0}};
    Alteration alteration = task->statement->alteration;
    if (task->table->format == FORMAT_ICEBERG && alteration != ALTER_NAME &&
        alteration != ALTER_OWNER && !redeclare_applies(task))
        return alter_iceberg;
    const char *disallows = variables_get(task_variables(task), TYPE_CHANGES_SETTING);
    return tuning_is(disallows, TUNING_ON) ? compatibly : in_catalog_alone;
}

const Stage alter_table[] = {{.reads_catalog = find},
                             {.reads_catalog = guard},
                             {.on_thread = pass_over_columns},
                             {.on_thread = redeclare_check_parsing},
                             {.include = constraints_prepare_change},
                             {.choose = stages_for_format},
                             {0}};
