/*
 * SHOW TABLE EXTENDED. Hive and Spark answer in different layouts. The pattern '*' gets Spark's, as
 * dbt-spark lists a database so, and any other Hive's, whose scripts ask about particular tables.
 */
#include <inttypes.h>

#include "base/error.h"
#include "catalog/catalog.h"
#include "catalog/rights.h"
#include "server/statement/tables/contents.h"
#include "server/statement/tables/findings.h"
#include "server/statement/tables/inventory.h"
#include "server/statement/tables/statements.h"
#include "server/statement/tables/subject.h"
#include "sql/pattern.h"
#include "table/declaration.h"
#include "table/iceberg/declared.h"

static bool wants_spark_layout(const Task *task)
{
    return g_str_equal(task->statement->name, "*") && !task->statement->partitions->len;
}

static bool find_tables(Task *task, Store *store, GError **error)
{
    GPtrArray *tables = findings_of(task)->listed =
        g_ptr_array_new_with_free_func((GDestroyNotify)table_free);
    if (task->statement->partitions->len) {
        if (!subject_find_definition(task, store, error))
            return false;
        g_ptr_array_add(tables, g_steal_pointer(&task->table));
        return true;
    }
    g_autoptr(Pattern) pattern = pattern_new(task->statement->name, error);
    if (!pattern)
        return false;
    if (!subject_check_database(task, store, error)) {
        /* dbt-spark knows a missing database by these words. */
        if (error_code(*error) == ERR_NOT_FOUND && wants_spark_layout(task))
            g_prefix_error(error, "[SCHEMA_NOT_FOUND] ");
        return false;
    }
    g_autoptr(GPtrArray) names =
        catalog_list_tables(store, task->viewer, PRIVILEGE_ALL, task->database, LIST_ALL);
    /* Spark's layout must name every table that is in the way of a CREATE. */
    Privileges wanted = wants_spark_layout(task) ? PRIVILEGE_ALL : PRIVILEGE_SELECT;
    for (guint i = 0; i < names->len; i++) {
        Table *table = pattern_matches(pattern, names->pdata[i])
                           ? catalog_open_definition(store, task->viewer, wanted, task->database,
                                                     names->pdata[i], NULL)
                           : NULL;
        if (!table)
            continue;
        if (!table->session &&
            !rights_allow(store, task->viewer, PRIVILEGE_SELECT, table->database, table->name)) {
            g_ptr_array_set_size(table->columns, 0);
            g_clear_pointer(&table->location, g_free);
        }
        g_ptr_array_add(tables, table);
    }
    return true;
}

/* It has no comment or query: clients search the whole text for "Type: VIEW" and the like. */
static void add_as_spark(Task *task, const Table *table)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_append_printf(text, "Database: %s\nTable: %s\nOwner: %s\nType: %s\n", table->database,
                           table->name, table->owner ? table->owner : "",
                           table_is_view(table) ? "VIEW"
                           : table->managed     ? "MANAGED"
                                                : "EXTERNAL");
    if (!table_is_view(table))
        g_string_append_printf(text, "Provider: %s\n",
                               table->format == FORMAT_ICEBERG ? "iceberg" : "hive");
    if (table->location)
        g_string_append_printf(text, "Location: %s\n", table->location);
    g_string_append(text, "Schema: root\n");
    for (guint i = 0; i < table->columns->len; i++) {
        const Column *column = table->columns->pdata[i];
        g_autofree char *type = datatype_format(column->type);
        g_string_append_printf(text, " |-- %s: %s (nullable = true)\n", column->name, type);
    }
    task_add_row(task, "ttit", table->database, table->name, table->session != 0, text->str);
}

static void add_line(Task *task, const char *label, const char *value)
{
    g_autofree char *line = g_strconcat(label, ":", value ? value : "null", NULL);
    task_add_row(task, "t", line);
}

static void add_count(Task *task, const char *label, int64_t count)
{
    g_autofree char *digits = g_strdup_printf("%" PRId64, count);
    add_line(task, label, digits);
}

static char *thrift_type(DataType type)
{
    static const char *const names[TYPE_COUNT] = {[TYPE_BOOLEAN] = "bool",
                                                  [TYPE_TINYINT] = "byte",
                                                  [TYPE_SMALLINT] = "i16",
                                                  [TYPE_INT] = "i32",
                                                  [TYPE_BIGINT] = "i64"};
    return names[type.kind] ? g_strdup(names[type.kind]) : datatype_format(type);
}

static void add_struct(Task *task, const char *label, const char *name, guint first, guint end)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = first; i < end; i++) {
        const Column *column = task->table->columns->pdata[i];
        g_autofree char *type = thrift_type(column->type);
        if (i == first)
            g_string_append_printf(text, "struct %s {", name);
        g_string_append_printf(text, " %s %s%c", type, column->name, i + 1 < end ? ',' : '}');
    }
    add_line(task, label, text->str);
}

static bool take_inventory(Task *task, GError **error)
{
    bool counts = !task->table->is_restricted || task->statement->partitions->len;
    if (task->table->location && !(counts ? inventory_take : contents_load)(task, error))
        return false;
    const GPtrArray *holdings = findings_of(task)->holdings;
    return !task->statement->partitions->len || (holdings && holdings->len == 1) ||
           error_set(error, ERR_NOT_FOUND, "The PARTITION clause must name one partition of %s",
                     task->table->name);
}

static guint count_keys(const Task *task)
{
    const IcebergMetadata *metadata = findings_of(task)->metadata;
    return metadata && iceberg_has_hive_keys(metadata) ? metadata->spec->count
                                                       : task->table->partition_keys;
}

static bool add_as_hive(Task *task, GError **error)
{
    const Table *table = task->table;
    if (!take_inventory(task, error))
        return false;
    const GPtrArray *holdings = findings_of(task)->holdings;
    const Holding *partition = task->statement->partitions->len ? holdings->pdata[0] : NULL;
    const Format *storage = declaration_storage(table);
    guint end = table->columns->len, keys = end - count_keys(task);
    add_line(task, "tableName", table->name);
    add_line(task, "owner", table->owner);
    add_line(task, "location", partition ? partition->location : table->location);
    add_line(task, "inputformat", storage->input_class);
    add_line(task, "outputformat", storage->output_class);
    add_struct(task, "columns", "columns", 0, keys);
    add_line(task, "partitioned", keys < end ? "true" : "false");
    add_struct(task, "partitionColumns", "partition_columns", keys, end);
    if (holdings) {
        Holding total = inventory_total(holdings);
        add_count(task, "totalNumberFiles", total.files);
        add_count(task, "totalFileSize", total.bytes);
    }
    task_add_row(task, "t", "");
    return true;
}

static bool show(Task *task, GError **error)
{
    Findings *findings = findings_of(task);
    bool as_spark = wants_spark_layout(task);
    task_set_columns(task, as_spark ? "namespace string,tableName string,isTemporary boolean,"
                                      "information string"
                                    : "tab_name string");
    bool shown = true;
    for (guint i = 0; shown && i < findings->listed->len; i++) {
        g_clear_pointer(&findings->metadata, iceberg_metadata_free);
        g_clear_pointer(&findings->holdings, g_ptr_array_unref);
        task->table = findings->listed->pdata[i];
        if (as_spark)
            add_as_spark(task, task->table);
        else
            shown = add_as_hive(task, error);
    }
    task->table = NULL; /* it was borrowed */
    return shown;
}

const Stage extended_show[] = {{.reads_catalog = find_tables}, {.on_thread = show}, {0}};
