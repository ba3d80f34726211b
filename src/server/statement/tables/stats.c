/* COMPUTE STATS is one query in the user's pool. Its rows are all text, and padded to one width. */
#include "base/error.h"
#include "base/pace.h"
#include "catalog/change.h"
#include "server/statement/tables/contents.h"
#include "server/statement/tables/fetched.h"
#include "server/statement/tables/findings.h"
#include "server/statement/tables/inventory.h"
#include "server/statement/tables/statements.h"
#include "server/statement/tables/subject.h"
#include "server/statement/tables/territory.h"
#include "server/statement/tables/visible.h"
#include "sql/print.h"
#include "store/statistics.h"
#include "table/format.h"
#include "table/iceberg/declared.h"

/* Each row starts with its kind and a count of rows. Then come keys, or each column's measures. */
enum { CELL_KIND, CELL_ROWS, FIRST_DETAIL };
enum { MEASURE_DISTINCT, MEASURE_PRESENT, MEASURE_MAX_SIZE, MEASURE_AVERAGE_SIZE, MEASURES };

static bool is_text(DataType type)
{
    return type.kind >= TYPE_STRING && type.kind <= TYPE_CHAR;
}

/* On an Iceberg table, the ALTER privilege is enough. */
static bool find_to_measure(Task *task, Store *store, GError **error)
{
    return subject_find_for(task, store, PRIVILEGE_ALTER, error) &&
           subject_check_kind(task->table, false, error);
}

static bool check_request(Task *task, Store *store, GError **error)
{
    const Statement *statement = task->statement;
    if (!find_to_measure(task, store, error))
        return false;
    for (guint i = 0; i < statement->draft->columns->len; i++) {
        const char *name = ((Column *)statement->draft->columns->pdata[i])->name;
        if (table_find_column(task->table, name) < 0)
            return error_set(error, ERR_NOT_FOUND, "%s.%s has no column %s", task->database,
                             statement->name, name);
    }
    return !statement->partitions->len ||
           spec_check_equalities(statement->partitions->pdata[0], error);
}

/* Borrows them from the table. */
static GPtrArray *measured_columns(const Task *task)
{
    const Statement *statement = task->statement;
    GPtrArray *measured = g_ptr_array_new();
    for (guint i = 0; statement->for_columns && i < task->table->columns->len; i++) {
        Column *column = task->table->columns->pdata[i];
        if (!datatype_is_nested(column->type) &&
            (!statement->draft->columns->len ||
             table_find_column(statement->draft, column->name) >= 0))
            g_ptr_array_add(measured, column);
    }
    return measured;
}

static void append_cell(GString *sql, const char *before, const Column *column, const char *after)
{
    g_string_append_printf(sql, ", CAST(%s", before);
    print_name(sql, column->name);
    g_string_append_printf(sql, "%s AS STRING)", after);
}

static void append_padding(GString *sql, guint cells)
{
    while (cells--)
        g_string_append(sql, ", CAST(NULL AS STRING)");
}

static void append_row_counts(GString *sql, const Task *task, guint width)
{
    const Table *table = task->table;
    g_string_append(sql, "SELECT 'partition', CAST(count(*) AS STRING)");
    for (guint i = 0; i < table->partition_keys; i++)
        append_cell(sql, "", partition_key(table, i), "");
    append_padding(sql, width - table->partition_keys);
    print_table_name(g_string_append(sql, " FROM "), table);
    if (task->statement->partitions->len)
        print_partition_filter(sql, table, task->statement->partitions->pdata[0]);
    for (guint i = 0; i < table->partition_keys; i++)
        print_name(g_string_append(sql, i ? ", " : " GROUP BY "), partition_key(table, i)->name);
}

static void append_measures(GString *sql, const Table *table, const GPtrArray *measured,
                            guint width)
{
    g_string_append(sql, " UNION ALL SELECT 'columns', CAST(count(*) AS STRING)");
    for (guint i = 0; i < measured->len; i++) {
        const Column *column = measured->pdata[i];
        append_cell(sql, "ndv(", column, ")");
        append_cell(sql, "count(", column, ")");
        if (is_text(column->type)) {
            append_cell(sql, "max(length(", column, "))");
            append_cell(sql, "avg(length(", column, "))");
        } else {
            append_padding(sql, MEASURES - MEASURE_MAX_SIZE);
        }
    }
    append_padding(sql, width - measured->len * MEASURES);
    print_table_name(g_string_append(sql, " FROM "), table);
}

static void ask(Task *task, Errand *errand)
{
    g_autoptr(GPtrArray) measured = measured_columns(task);
    guint width = MAX(task->table->partition_keys, measured->len * MEASURES);
    GString *sql = g_string_new(NULL);
    append_row_counts(sql, task, width);
    if (measured->len)
        append_measures(sql, task->table, measured, width);
    errand->query = g_string_free(sql, FALSE);
    errand->is_own = true;
}

static int64_t count_in(const char *cell)
{
    return cell ? g_ascii_strtoll(cell, NULL, 10) : -1;
}

static void keep_measures(const Task *task, Store *store, const char *const *cells)
{
    g_autoptr(GPtrArray) measured = measured_columns(task);
    for (size_t i = 0; i < measured->len; i++) {
        const char *const *measures = cells + FIRST_DETAIL + i * MEASURES;
        const char *average = measures[MEASURE_AVERAGE_SIZE];
        ColumnStatistics statistics = {
            .distinct_values = count_in(measures[MEASURE_DISTINCT]),
            .nulls = count_in(cells[CELL_ROWS]) - count_in(measures[MEASURE_PRESENT]),
            .max_size = count_in(measures[MEASURE_MAX_SIZE]),
            .average_size = average ? g_ascii_strtod(average, NULL) : -1,
        };
        statistics_put_column(store, task->table, ((Column *)measured->pdata[i])->name, statistics);
    }
}

/*
 * Sets Findings.measures, and each holding's rows. The query has no row for a partition that has
 * none. That is sure only if its rows all found one.
 */
static bool sort_results(Task *task, GError **error G_GNUC_UNUSED)
{
    Findings *findings = findings_of(task);
    g_autoptr(json_t) counts = json_object();
    g_autofree size_t *offsets = g_new0(size_t, task->fetched->column_count);
    for (guint i = 0; i < batch_rows(task->fetched); i++) {
        g_autoptr(GPtrArray) row = fetched_take_row(task, i, offsets);
        const char *const *cells = (const char *const *)row->pdata;
        if (g_str_equal(cells[CELL_KIND], "columns")) {
            findings->measures = g_steal_pointer(&row);
            continue;
        }
        g_autofree char *name = partition_name(task->table, cells + FIRST_DETAIL, NULL);
        json_object_set_new(counts, name ? name : "?", json_integer(count_in(cells[CELL_ROWS])));
    }
    for (guint i = 0; i < findings->holdings->len; i++) {
        pace_point();
        Holding *holding = findings->holdings->pdata[i];
        const json_t *count = json_object_get(counts, holding->name);
        holding->rows = count ? json_integer_value(count) : -1;
        if (count)
            json_object_del(counts, holding->name);
    }
    for (guint i = 0; !json_object_size(counts) && i < findings->holdings->len; i++) {
        Holding *holding = findings->holdings->pdata[i];
        holding->rows = MAX(holding->rows, 0);
    }
    return true;
}

static void keep_row_counts(const Task *task, Store *store)
{
    const GPtrArray *holdings = findings_of(task)->holdings;
    if (!task->statement->partitions->len)
        statistics_drop_rows(store, task->table);
    for (guint i = 0; i < holdings->len; i++) {
        const Holding *holding = holdings->pdata[i];
        if (holding->rows >= 0)
            statistics_put_rows(store, task->table, holding->name, holding->fingerprint,
                                holding->rows);
    }
}

static bool is_read_alike(const Table *before, const Table *now)
{
    g_autoptr(json_t) old_columns = columns_to_json(before->columns);
    g_autoptr(json_t) columns = columns_to_json(now->columns);
    return before->id == now->id && g_str_equal(before->database, now->database) &&
           g_str_equal(before->name, now->name) && before->format == now->format &&
           g_strcmp0(before->location, now->location) == 0 && json_equal(old_columns, columns) &&
           before->partition_keys == now->partition_keys &&
           json_equal(before->properties, now->properties) &&
           json_equal(before->serde_properties, now->serde_properties) &&
           before->managed == now->managed;
}

static bool keep(Task *task, Store *store, GError **error)
{
    Findings *findings = findings_of(task);
    g_autoptr(Table) now = catalog_reread(store, task->table);
    if (!now || !is_read_alike(task->table, now))
        return error_set(error, ERR_WRONG_STATE, "%s.%s was changed while the statement ran",
                         task->database, task->statement->name);
    if (findings->measures)
        keep_measures(task, store, (const char *const *)findings->measures->pdata);
    if (!findings->metadata)
        keep_row_counts(task, store);
    g_autoptr(GPtrArray) measured = measured_columns(task);
    task_notice(task, "Updated %u partition(s) and %u column(s)", findings->holdings->len,
                measured->len);
    return true;
}

/* The files are listed first, so that a count is outdated by any that change while it is made. */
const Stage stats_compute[] = {
    {.reads_catalog = check_request},
    {.reads_catalog = territory_check_table},
    {.on_thread = inventory_take},
    {.for_engine = ask},
    {.on_thread = sort_results},
    {.in_catalog = keep},
    {0},
};

static bool drop(Task *task, Store *store, GError **error)
{
    if (!subject_find_again(task, store, error))
        return false;
    statistics_drop(store, task->table);
    return true;
}

const Stage stats_drop[] = {{.reads_catalog = find_to_measure},
                            {.reads_catalog = territory_check_table},
                            {.in_catalog = drop},
                            {0}};

/* Impala shows the keys of a table that was partitioned as in Hive, however it is stored. */
static GPtrArray *shown_keys(const Task *task)
{
    const IcebergMetadata *metadata = findings_of(task)->metadata;
    const DataType text = {.kind = TYPE_STRING};
    GPtrArray *keys = columns_new();
    for (guint i = 0; !metadata && i < task->table->partition_keys; i++)
        columns_add(keys, partition_key(task->table, i)->name, text, NULL);
    if (metadata && task->dialect == DIALECT_IMPALA && iceberg_has_hive_keys(metadata))
        for (guint i = 0; i < metadata->spec->count; i++)
            columns_add(keys, iceberg_key_column(metadata, i)->name, text, NULL);
    return keys;
}

/* The total has no name or location. */
static void add_holding(Task *task, const Holding *holding, guint keys)
{
    bool in_impala = task->dialect == DIALECT_IMPALA;
    const char *name = holding->name;
    g_auto(GStrv) values = name && keys ? partition_name_values(name) : NULL;
    g_autofree char *size = holding->bytes < 0 ? NULL : inventory_size_text(holding->bytes);
    BatchColumn *cell = task->rows->columns;
    for (guint i = 0; i < keys; i++) {
        const char *value = values ? values[i] : i ? "" : "Total";
        batch_add_text(cell++, g_str_equal(value, DEFAULT_PARTITION) ? NULL : value);
    }
    if (!keys && inventory_is_partitioned(task))
        batch_add_text(cell++, name ? name : "Total");
    batch_add_integer(cell++, holding->rows);
    batch_add_integer(cell++, holding->files);
    batch_add_text(cell++, size);
    if (in_impala) {
        batch_add_text(cell++, name ? "NOT CACHED" : "0B");
        batch_add_text(cell++, name ? "NOT CACHED" : "");
    }
    batch_add_text(cell++, name ? formats[task->table->format].name : "");
    if (in_impala)
        batch_add_text(cell++, name ? "false" : "");
    batch_add_text(cell, name ? holding->location : "");
    task_end_row(task);
}

static bool declare_holdings(Task *task, GError **error)
{
    if (task->statement->kind == STATEMENT_SHOW_PARTITIONS && !inventory_is_partitioned(task))
        return error_set(error, ERR_INVALID, "Table is not partitioned: %s.%s", task->database,
                         task->statement->name);
    task_set_columns(task,
                     task->dialect == DIALECT_IMPALA
                         ? "#Rows bigint,#Files bigint,Size string,Bytes Cached string,"
                           "Cache Replication string,Format string,Incremental stats string,"
                           "Location string"
                         : "#Rows bigint,#Files bigint,Size string,Format string,Location string");
    GPtrArray *columns = shown_keys(task);
    if (!columns->len && inventory_is_partitioned(task))
        columns_add(columns, "Partition", (DataType){.kind = TYPE_STRING}, NULL);
    g_ptr_array_extend_and_steal(columns, task->columns);
    batch_free(task->rows);
    task->columns = columns;
    task->rows = batch_new(columns);
    return true;
}

static const Stage *take_holdings(const Task *task)
{
    static const Stage all[] = {
        {.on_thread = inventory_take}, {.on_thread = declare_holdings}, {0}};
    static const Stage visible[] = {{.on_thread = contents_load},
                                    {.on_thread = declare_holdings},
                                    {.include = visible_take},
                                    {0}};
    return task->table->is_restricted ? visible : all;
}

static bool show_table(Task *task, Store *store, GError **error)
{
    Findings *findings = findings_of(task);
    g_autoptr(GPtrArray) columns = shown_keys(task);
    guint keys = columns->len;
    inventory_count_rows(task, store, error);
    for (guint i = 0; i < findings->holdings->len; i++)
        add_holding(task, findings->holdings->pdata[i], keys);
    Holding total = inventory_total(findings->holdings);
    if (inventory_is_partitioned(task))
        add_holding(task, &total, keys);
    return true;
}

const Stage stats_show_table[] = {{.reads_catalog = subject_find_table_definition},
                                  {.choose = take_holdings},
                                  {.reads_catalog = show_table},
                                  {0}};

static bool show_columns(Task *task, Store *store, GError **error)
{
    if (!subject_find_table_definition(task, store, error))
        return false;
    task_set_columns(task, "Column string,Type string,#Distinct Values bigint,#Nulls bigint,"
                           "Max Size bigint,Avg Size double");
    for (guint i = 0; i < task->table->columns->len; i++) {
        const Column *column = task->table->columns->pdata[i];
        ColumnStatistics known = statistics_find_column(store, task->table, column->name);
        g_autofree char *type = datatype_format(column->type);
        task_add_row(task, "ttllld", column->name, type, known.distinct_values, known.nulls,
                     known.max_size, known.average_size);
    }
    return true;
}

const Stage stats_show_columns[] = {{.reads_catalog = show_columns}, {0}};
