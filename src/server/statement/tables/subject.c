#include "server/statement/tables/subject.h"

#include <string.h>

#include "base/error.h"
#include "catalog/catalog.h"
#include "catalog/change.h"
#include "server/core/tuning.h"
#include "server/statement/tables/findings.h"
#include "server/statement/tables/purge.h"
#include "sql/query/function/java/time_formats.h"
#include "table/declaration.h"
#include "table/fence.h"
#include "table/properties.h"
#include "table/text/dialect.h"
#include "warehouse/commit.h"

bool subject_require_admin(Task *task, GError **error)
{
    return !task->viewer->guarded ||
           session_check_admin(task->session, task->server->settings, "change the catalog", error);
}

bool subject_check_database(Task *task, Store *store, GError **error)
{
    return catalog_check_database(store, task->viewer, task->database, error);
}

void subject_adopt_database(Task *task, Store *store, const char *name)
{
    if (!catalog_has_metastore() || catalog_has_database(store, name))
        return;
    if (!store_is_writable(store) && !task->adopted)
        task->adopted = catalog_open_database(store, task->viewer, name, NULL);
    else if (store_is_writable(store) && task->adopted)
        catalog_put_database(store, task->adopted);
}

bool subject_check_writable(const char *database, GError **error)
{
    return !database_is_system(database) ||
           error_set(error, ERR_DENIED, "The %s database is read-only", database);
}

bool subject_check_new_name(const char *name, GError **error)
{
    return !strchr(name, '.') ||
           error_set(error, ERR_INVALID, "Invalid name %s: it cannot hold a dot", name);
}

/* Only its metadata has the keys of an Iceberg table. */
static bool bind_partitions(const Task *task, GError **error)
{
    const GPtrArray *specs = task->statement->partitions;
    for (guint i = 0; task->table->format != FORMAT_ICEBERG && i < specs->len; i++)
        if (!spec_bind(specs->pdata[i], task->table, error))
            return false;
    return true;
}

bool subject_find_for(Task *task, Store *store, Privileges wanted, GError **error)
{
    const Statement *statement = task->statement;
    task->table = catalog_open(store, task->viewer, wanted, task->database, statement->name, error);
    return task->table && (wanted == PRIVILEGE_SELECT || table_check_own(task->table, error)) &&
           bind_partitions(task, error);
}

bool subject_find_any(Task *task, Store *store, GError **error)
{
    return subject_find_for(task, store, PRIVILEGE_SELECT, error);
}

bool subject_find_table(Task *task, Store *store, GError **error)
{
    return subject_find_any(task, store, error) && subject_check_kind(task->table, false, error);
}

bool subject_find_definition(Task *task, Store *store, GError **error)
{
    task->table = catalog_open_definition(store, task->viewer, PRIVILEGE_SELECT, task->database,
                                          task->statement->name, error);
    return task->table && bind_partitions(task, error);
}

bool subject_find_table_definition(Task *task, Store *store, GError **error)
{
    return subject_find_definition(task, store, error) &&
           subject_check_kind(task->table, false, error);
}

bool subject_find_columns(Task *task, Store *store, GError **error)
{
    Table *table = task->table = catalog_open_definition(
        store, task->viewer, PRIVILEGE_READ, task->database, task->statement->name, error);
    if (!table || !table->granted_columns)
        return table && bind_partitions(task, error);
    for (guint i = table->columns->len; i-- > 0;)
        if (table_withholds(table, ((Column *)table->columns->pdata[i])->name))
            g_ptr_array_remove_index(table->columns, i);
    table->partition_keys = 0;
    return true;
}

bool subject_find_again(Task *task, Store *store, GError **error)
{
    g_autoptr(Table) now = catalog_reread(store, task->table);
    if (!now || !g_str_equal(now->database, task->database) ||
        !g_str_equal(now->name, task->statement->name) ||
        g_strcmp0(now->location, task->table->location) != 0)
        return error_set(error, ERR_WRONG_STATE,
                         "%s.%s was dropped, renamed or moved while the statement ran",
                         task->database, task->statement->name);
    table_free(task->table);
    task->table = g_steal_pointer(&now);
    return true;
}

bool subject_check_kind(const Table *table, bool view, GError **error)
{
    return table_is_view(table) == view ||
           error_set(error, ERR_INVALID, "%s.%s is a %s, not a %s", table->database, table->name,
                     view ? "table" : "view", view ? "view" : "table");
}

bool subject_check_iceberg(const Table *table, GError **error)
{
    return table->format == FORMAT_ICEBERG ||
           error_set(error, ERR_INVALID, "%s.%s is not an Iceberg table", table->database,
                     table->name);
}

bool subject_check_materialized(const Table *table, bool materialized, GError **error)
{
    return table_is_materialized(table) == materialized ||
           error_set(error, ERR_INVALID, "%s.%s is %s materialized view", table->database,
                     table->name, materialized ? "not a" : "a");
}

bool subject_no_such_partition(const Table *table, GError **error)
{
    return error_set(error, ERR_NOT_FOUND, "Partition not found in %s.%s", table->database,
                     table->name);
}

bool subject_note_leniency(Task *task, GError **error G_GNUC_UNUSED)
{
    findings_of(task)->ignores_missing =
        task->dialect == DIALECT_HIVE &&
        !tuning_is(variables_get(task_variables(task), IGNORE_MISSING_SETTING), TUNING_OFF);
    return true;
}

bool subject_pass_missing_partition(Task *task, GError **error)
{
    if (task->statement->tolerant)
        return true;
    if (!findings_of(task)->ignores_missing)
        return subject_no_such_partition(task->table, error);
    task_notice(task, "A PARTITION clause matches no partition of %s", task->table->name);
    return true;
}

static bool has_property(const Table *table, const char *name, const char *value)
{
    const char *found = json_text_of(table->properties, name);
    return found && g_ascii_strcasecmp(found, value) == 0;
}

bool subject_check_declaration(const Table *table, GError **error)
{
    g_autoptr(Table) files = declaration_as_files(table);
    Dialect dialect;
    if (!declaration_check_columns(table, error) ||
        !properties_check_size(table->serde_properties, error) ||
        !dialect_of_table(files, &dialect, error))
        return false;
    g_autoptr(TimeFormats) times = time_formats_new(dialect.time_formats, error);
    return times != NULL;
}

static bool check_storage(const Table *table, GError **error)
{
    static const char *const refused[][3] = {
        {"transactional", "true", "Transactional tables over plain files"},
        {"EXTERNAL", "false", "Tables over plain files that are not EXTERNAL"},
        {"table_type", "iceberg", "Conversions to Iceberg tables"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
        if (has_property(table, refused[i][0], refused[i][1]))
            return error_set(error, ERR_UNSUPPORTED, "%s are not supported", refused[i][2]);
    if (table->format == FORMAT_ICEBERG)
        return error_set(error, ERR_UNSUPPORTED, "Conversions to Iceberg tables are not supported");
    if (!table_data_columns(table))
        return error_set(error, ERR_INVALID, "A table needs a column that is not a partition key");
    for (guint i = 0; i < table->columns->len; i++) {
        const Column *column = table->columns->pdata[i];
        bool is_key = i >= table_data_columns(table);
        if (column->type.kind >= TYPE_VOID ||
            (is_key && (datatype_is_nested(column->type) || column->type.kind == TYPE_BINARY))) {
            g_autofree char *type = datatype_format(column->type);
            return error_set(error, ERR_INVALID, "The %s %s cannot have the type %s",
                             is_key ? "partition key" : "column", column->name, type);
        }
    }
    return subject_check_declaration(table, error);
}

bool subject_settle_definition(Table *table, GError **error)
{
    if (table->metadata_location)
        return subject_check_declaration(table, error);
    if (!table_check_columns(table->columns, error) ||
        !properties_check_size(table->properties, error) ||
        (!table_is_view(table) && !check_storage(table, error)))
        return false;
    const char *comment = json_text_of(table->properties, "comment");
    if (comment) {
        g_free(table->comment);
        table->comment = g_strdup(comment);
    }
    json_object_del(table->properties, "comment");
    json_object_del(table->properties, "EXTERNAL");
    return true;
}

static void doom_files(Task *task, const Table *table)
{
    Findings *findings = findings_of(task);
    if (!findings->doomed)
        findings->doomed = g_ptr_array_new_with_free_func((GDestroyNotify)table_free);
    if (!table_is_view(table) && table_is_purged(table))
        g_ptr_array_add(findings->doomed, table_copy(table));
}

void subject_drop(Task *task, Store *store, const Table *table)
{
    bool is_iceberg = table->format == FORMAT_ICEBERG;
    if (is_iceberg && !table_is_purged(table))
        task_notice(task, "The files of %s stay in %s", table->name, table->location);
    else if (!is_iceberg || !commit_doom_table(task->commit, store, table))
        doom_files(task, table);
    catalog_drop_table(store, table);
}

/* One failure does not spare the rest. */
static bool purge_files(Task *task, GError **error)
{
    Findings *findings = findings_of(task);
    g_autoptr(Claims) claims = purge_gather_claims(task);
    bool purged = true;
    for (guint i = 0; i < findings->doomed->len; i++) {
        const Table *table = findings->doomed->pdata[i];
        g_autoptr(GPtrArray) locations = fence_list_locations(table);
        for (guint j = 0; j < locations->len; j++)
            purged &=
                purge_location(task, table, claims, locations->pdata[j], purged ? error : NULL);
    }
    if (!purged)
        g_prefix_error(error, "It is dropped, but files are left. ");
    return purged;
}

const Stage *subject_purge(const Task *task)
{
    Findings *findings = findings_of(task);
    static const Stage stages[] = {
        {.reads_catalog = purge_note_tables}, {.on_thread = purge_files}, {0}};
    return findings->doomed && findings->doomed->len ? stages : NULL;
}
