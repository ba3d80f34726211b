/* DESCRIBE, SHOW CREATE TABLE and SHOW TBLPROPERTIES, in the layouts that Hive's clients parse. */
#include <inttypes.h>

#include "base/error.h"
#include "server/statement/tables/contents.h"
#include "server/statement/tables/describe_declared.h"
#include "server/statement/tables/findings.h"
#include "server/statement/tables/inventory.h"
#include "server/statement/tables/materialized.h"
#include "server/statement/tables/statements.h"
#include "server/statement/tables/subject.h"
#include "sql/print.h"
#include "storage/path.h"
#include "table/declaration.h"
#include "table/iceberg/declared.h"
#include "table/properties.h"

static void add_fact(Task *task, const char *label, const char *value)
{
    task_add_row(task, "tt-", label, value);
}

static void add_heading(Task *task, const char *heading)
{
    add_fact(task, "", NULL);
    add_fact(task, heading, NULL);
}

static void add_columns(Task *task, bool with_header, guint first, guint end)
{
    if (with_header)
        task_add_row(task, "ttt", "# col_name", "data_type", "comment");
    if (with_header && task->dialect == DIALECT_IMPALA)
        add_fact(task, "", NULL);
    for (guint i = first; i < end; i++) {
        const Column *column = task->table->columns->pdata[i];
        g_autofree char *type = datatype_format(column->type);
        task_add_row(task, "ttt", column->name, type, column->comment ? column->comment : "");
    }
}

static void add_properties(Task *task, const char *label, const json_t *properties)
{
    g_autoptr(GPtrArray) names = properties_sorted_names(properties);
    add_fact(task, label, NULL);
    for (guint i = 0; i < names->len; i++)
        task_add_row(task, "ttt", "", names->pdata[i], json_text_of(properties, names->pdata[i]));
}

/* With those that Hive derives from the definition. */
static json_t *shown_properties(const Table *table)
{
    json_t *properties = json_copy(table->properties);
    if (table->comment)
        json_object_set_new(properties, "comment", json_string(table->comment));
    if (table->metadata_location) {
        json_object_set_new(properties, "table_type", json_string("ICEBERG"));
    }
    if (table->metadata_location && !table->is_restricted)
        json_object_set_new(properties, "metadata_location", json_string(table->metadata_location));
    if (!table_is_view(table) && !table->managed)
        json_object_set_new(properties, "EXTERNAL", json_string("TRUE"));
    return properties;
}

static void set_count(json_t *properties, const char *name, int64_t count)
{
    if (count >= 0)
        json_object_set_new(properties, name, json_sprintf("%" PRId64, count));
    else
        json_object_del(properties, name);
}

static void set_totals(json_t *properties, const GPtrArray *holdings)
{
    Holding total = inventory_total(holdings);
    set_count(properties, "numFiles", total.files);
    set_count(properties, "numRows", total.rows);
    set_count(properties, "totalSize", total.bytes);
}

static const char *table_type(const Table *table)
{
    if (table_is_view(table))
        return "VIRTUAL_VIEW";
    if (table_is_materialized(table))
        return "MATERIALIZED_VIEW";
    return table->managed ? "MANAGED_TABLE" : "EXTERNAL_TABLE";
}

static void add_table_facts(Task *task)
{
    Findings *findings = findings_of(task);
    const Table *table = task->table;
    g_autofree char *created =
        zone_format(task->zone, table->create_time * G_USEC_PER_SEC, "%a %b %d %T %Z %Y");
    g_autoptr(json_t) properties = shown_properties(table);
    if (findings->holdings)
        set_totals(properties, findings->holdings);
    if (findings->holdings && inventory_is_partitioned(task))
        set_count(properties, "numPartitions", findings->holdings->len);
    if (findings->metadata && !table->is_restricted)
        set_count(properties, "current-snapshot-id",
                  iceberg_metadata_current_id(findings->metadata));
    add_heading(task, "# Detailed Table Information");
    add_fact(task, "Database:", table->database);
    add_fact(task, "OwnerType:", "USER");
    add_fact(task, "Owner:", table->owner);
    add_fact(task, "CreateTime:", table->create_time ? created : "UNKNOWN");
    if (table->location)
        add_fact(task, "Location:", table->location);
    add_fact(task, "Table Type:", table_type(table));
    if (table->session)
        add_fact(task, "Temporary:", "Yes");
    add_properties(task, "Table Parameters:", properties);
}

static void add_partition_facts(Task *task)
{
    Findings *findings = findings_of(task);
    const Holding *holding = findings->holdings->pdata[0];
    g_auto(GStrv) values = partition_name_values(holding->name);
    g_autofree char *joined = g_strjoinv(", ", values);
    g_autofree char *list = g_strdup_printf("[%s]", joined);
    g_autoptr(json_t) properties = json_object();
    set_totals(properties, findings->holdings);
    add_heading(task, "# Detailed Partition Information");
    add_fact(task, "Partition Value:", list);
    add_fact(task, "Database:", task->table->database);
    add_fact(task, "Table:", task->table->name);
    add_fact(task, "Location:", holding->location);
    add_properties(task, "Partition Parameters:", properties);
}

static void add_storage_facts(Task *task)
{
    const Table *table = task->table;
    bool is_named = declaration_names_format(table);
    const Format *storage = is_named ? declaration_storage(table) : &formats[table->format];
    add_heading(task, "# Storage Information");
    add_fact(task, "SerDe Library:", is_named ? declaration_serde_class(table) : storage->serde);
    add_fact(task, "InputFormat:", storage->input_class);
    add_fact(task, "OutputFormat:", storage->output_class);
    describe_layout(task);
    add_properties(task, "Storage Desc Params:", table->serde_properties);
}

static void add_details(Task *task)
{
    const Table *table = task->table;
    if (task->statement->partitions->len)
        add_partition_facts(task);
    else
        add_table_facts(task);
    if (table->format == FORMAT_VIEW) {
        if (task->dialect == DIALECT_IMPALA)
            add_heading(task, "# Storage Information");
        add_heading(task, "# View Information");
        add_fact(task, "Original Query:", table->view_text);
        add_fact(task, "Default Database:", table->view_database);
    } else if (table->location && table->format != FORMAT_OTHER) {
        add_storage_facts(task);
    }
    describe_constraints(task);
}

static void add_transforms(Task *task)
{
    g_autoptr(GArray) fields =
        contents_partitioning(findings_of(task)->metadata, task->statement->arena);
    if (fields->len) {
        add_heading(task, "# Partition Transform Information");
        add_fact(task, "# col_name", "transform_type");
        if (task->dialect == DIALECT_IMPALA)
            add_fact(task, "", NULL);
    }
    for (guint i = 0; i < fields->len; i++) {
        PartitionClause field = g_array_index(fields, PartitionClause, i);
        g_autofree char *transform = g_ascii_strup(field.transform, -1);
        add_fact(task, field.column, transform);
    }
}

static void add_materialized_facts(Task *task)
{
    g_autofree char *staleness = materialized_staleness(task);
    /* Clients that read a plain DESCRIBE take every row before this heading for a column. */
    if (!task->statement->detailed)
        add_heading(task, "# Partition Information");
    add_heading(task, "# Materialized View Information");
    add_fact(task, "Original Query:", task->table->view_text);
    add_fact(task, "Default Database:", task->table->view_database);
    add_fact(task, "Stale:", staleness);
}

/* To Impala, EXTENDED is another word for FORMATTED. */
static bool is_extended(const Task *task)
{
    return task->statement->extended && task->dialect == DIALECT_HIVE;
}

static bool lists_only_columns(const Task *task)
{
    return task->dialect == DIALECT_IMPALA && !task->statement->detailed;
}

static void describe(Task *task)
{
    const Table *table = task->table;
    bool detailed = task->statement->detailed;
    task_set_columns(task, "col_name string,data_type string,comment string");
    bool formatted = detailed && !is_extended(task);
    add_columns(task, formatted, 0, formatted ? table_data_columns(table) : table->columns->len);
    if (table->partition_keys && !lists_only_columns(task)) {
        add_heading(task, "# Partition Information");
        add_columns(task, true, table_data_columns(table), table->columns->len);
    }
    if (detailed && findings_of(task)->metadata && !table->partition_keys)
        add_transforms(task);
    if (detailed)
        add_details(task);
}

static bool describe_unless_files_count(Task *task, Store *store, GError **error)
{
    if (!subject_find_columns(task, store, error)) {
        /* dbt-spark knows a missing table by these words. */
        if (is_extended(task) && error_code(*error) == ERR_TABLE_NOT_FOUND)
            g_prefix_error(error, "[TABLE_OR_VIEW_NOT_FOUND] ");
        return false;
    }
    if (task->table->granted_columns) {
        task_set_columns(task, "col_name string,data_type string,comment string");
        add_columns(task, task->statement->detailed && !is_extended(task), 0,
                    task->table->columns->len);
        return task->settled = true;
    }
    if (table_is_materialized(task->table) && !lists_only_columns(task) &&
        !task->table->is_restricted)
        materialized_look_up(task, store);
    task->settled = !findings_of(task)->sources &&
                    (!task->table->location ||
                     (!declaration_has_format(task->table) && !task->statement->detailed &&
                      !task->statement->partitions->len));
    if (task->settled)
        describe(task);
    return true;
}

static char *name_partition(Task *task, const PartitionSpec *spec, GError **error)
{
    if (task->table->format != FORMAT_ICEBERG)
        return spec_name(spec, task->table, error);
    Findings *findings = findings_of(task);
    g_autoptr(IcebergFile) named =
        contents_load(task, error)
            ? iceberg_partition_named(findings->metadata, task->zone, spec, error)
            : NULL;
    return named ? iceberg_partition_name(findings->metadata, named) : NULL;
}

/* A table whose files are gone can still be described. */
static bool count_files(Task *task, GError **error)
{
    const GPtrArray *specs = task->statement->partitions;
    g_autoptr(GError) fault = NULL;
    if (!specs->len) {
        bool counts = task->statement->detailed && !task->table->is_restricted;
        if (!(counts ? inventory_take : contents_load)(task, &fault))
            task_notice(task, "%s", fault->message);
        return true;
    }
    g_autofree char *name = name_partition(task, specs->pdata[0], error);
    return name && inventory_take(task, error) &&
           (findings_of(task)->holdings->len ||
            error_set(error, ERR_NOT_FOUND, "Partition not found: %s", name));
}

static bool describe_with_files(Task *task, Store *store, GError **error)
{
    const IcebergMetadata *metadata = findings_of(task)->metadata;
    inventory_count_rows(task, store, error);
    if (metadata && declaration_has_format(task->table))
        task->table->partition_keys = contents_count_keys(metadata);
    describe(task);
    return true;
}

static bool describe_freshness(Task *task, GError **error G_GNUC_UNUSED)
{
    if (findings_of(task)->sources)
        add_materialized_facts(task);
    return true;
}

const Stage describe_table[] = {{.reads_catalog = describe_unless_files_count},
                                {.on_thread = count_files},
                                {.reads_catalog = describe_with_files},
                                {.on_thread = describe_freshness},
                                {0}};

static bool show_definition(Task *task, GError **error)
{
    Findings *findings = findings_of(task);
    if (!table_check_readable(task->table, error) || !contents_load(task, error))
        return false;
    const Table *table = task->table;
    if (table_is_system(table))
        return error_set(error, ERR_INVALID, "%s.%s is built in, and no statement creates it",
                         table->database, table->name);
    /* Superset tells a view from a table by this, and shows the first row as its text. */
    bool of_view = task->statement->kind == STATEMENT_SHOW_CREATE_VIEW;
    if (of_view && !table->view_text && task->dialect == DIALECT_HIVE)
        return subject_check_kind(table, true, error);
    if (table->view_database && !g_str_equal(table->view_database, task->session_database))
        task_notice(task, "The query looks for its tables in the database %s",
                    table->view_database);
    const char *setting = NULL;
    json_t *value = NULL;
    json_object_foreach (json_object_get(table->declaration, DECLARED_MANNER), setting, value)
        task_notice(task, "The query is read with %s=%s", setting, json_string_value(value));
    g_autoptr(GArray) fields =
        findings->metadata ? contents_partitioning(findings->metadata, task->statement->arena)
                           : NULL;
    g_autofree char *text =
        fields ? print_iceberg_definition(table, fields,
                                          !path_lies_in(table->location, task->warehouse_dir),
                                          iceberg_is_declared(findings->metadata))
               : print_definition(table);
    g_auto(GStrv) lines =
        g_strsplit(text, "\n", of_view || task->dialect == DIALECT_IMPALA ? 1 : -1);
    task_set_columns(task, "createtab_stmt string");
    for (char **line = lines; *line; line++)
        task_add_row(task, "t", *line);
    return true;
}

const Stage describe_definition[] = {
    {.reads_catalog = subject_find_definition}, {.on_thread = show_definition}, {0}};

static bool show_properties(Task *task, Store *store, GError **error)
{
    const char *asked = task->statement->value;
    if (!subject_find_definition(task, store, error))
        return false;
    g_autoptr(json_t) properties = shown_properties(task->table);
    g_autoptr(GPtrArray) names = properties_sorted_names(properties);
    task_set_columns(task, "prpt_name string,prpt_value string");
    for (guint i = 0; i < names->len; i++)
        if (!asked || g_str_equal(asked, names->pdata[i]) ||
            (task->table->metadata_location && g_ascii_strcasecmp(asked, names->pdata[i]) == 0))
            task_add_row(task, "tt", names->pdata[i], json_text_of(properties, names->pdata[i]));
    return true;
}

const Stage describe_properties[] = {{.reads_catalog = show_properties}, {0}};
