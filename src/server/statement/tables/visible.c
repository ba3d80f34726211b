#include "server/statement/tables/visible.h"

#include "base/error.h"
#include "base/pace.h"
#include "base/text.h"
#include "server/statement/tables/fetched.h"
#include "server/statement/tables/findings.h"
#include "server/statement/tables/inventory.h"
#include "sql/print.h"
#include "table/iceberg/declared.h"
#include "table/partition.h"

/* The table with only its partition keys. No query gives the value of a transform. */
static Table *keys_of(const Task *task, GError **error)
{
    const Table *table = task->table;
    const IcebergMetadata *metadata = findings_of(task)->metadata;
    bool has_fields = metadata && iceberg_spec_is_partitioned(metadata->spec);
    if (has_fields && !iceberg_has_plain_keys(metadata)) {
        error_set(error, ERR_DENIED,
                  "Permission denied: %s may see only a part of %s.%s, whose partitions are not "
                  "the values of columns",
                  task->viewer->user, table->database, table->name);
        return NULL;
    }
    Table *keys = table_new(table->database, table->name);
    keys->partition_keys = has_fields ? metadata->spec->count : table->partition_keys;
    for (guint i = 0; i < keys->partition_keys; i++) {
        g_autofree char *name = text_fold(has_fields ? iceberg_key_column(metadata, i)->name
                                                     : partition_key(table, i)->name);
        int place = table_find_column(table, name);
        DataType type = place < 0 ? (DataType){.kind = TYPE_STRING}
                                  : ((const Column *)table->columns->pdata[place])->type;
        columns_add(keys->columns, name, type, NULL);
    }
    return keys;
}

static bool write_query(Task *task, GError **error)
{
    const GPtrArray *specs = task->statement->partitions;
    PartitionSpec *spec = specs->len ? specs->pdata[0] : NULL;
    g_autoptr(Table) keys = keys_of(task, error);
    if (!keys || (spec && findings_of(task)->metadata && !spec_bind(spec, keys, error)))
        return false;
    GString *sql = g_string_new("SELECT CAST(count(*) AS STRING)");
    for (guint i = 0; i < keys->partition_keys; i++) {
        print_name(g_string_append(sql, ", CAST("), partition_key(keys, i)->name);
        g_string_append(sql, " AS STRING)");
    }
    print_table_name(g_string_append(sql, " FROM "), keys);
    for (guint i = 0; i < keys->partition_keys; i++)
        print_name(g_string_append(sql, i ? ", " : " GROUP BY "), partition_key(keys, i)->name);
    findings_of(task)->query = g_string_free(sql, FALSE);
    return true;
}

/* The handle tells a client whether there are rows, and it is sent before the query runs. */
static void ask(Task *task, Errand *errand)
{
    task->operation->columns = g_ptr_array_ref(task->columns);
    errand->query = g_steal_pointer(&findings_of(task)->query);
    errand->is_own = true;
}

static bool is_picked(const Task *task, const Table *keys, const char *name)
{
    const GPtrArray *specs = task->statement->partitions;
    g_auto(GStrv) values = partition_name_values(name);
    return !specs->len || spec_matches(specs->pdata[0], keys, values, keys->partition_keys);
}

static bool take_rows(Task *task, GError **error)
{
    g_autoptr(Table) keys = keys_of(task, error);
    g_autoptr(json_t) counts = json_object();
    g_autofree size_t *offsets = g_new0(size_t, task->fetched->column_count);
    for (guint i = 0; i < batch_rows(task->fetched); i++) {
        pace_point();
        g_autoptr(GPtrArray) row = fetched_take_row(task, i, offsets);
        const char *const *cells = (const char *const *)row->pdata;
        g_autofree char *name = partition_name(keys, cells + 1, error);
        if (!name)
            return false;
        json_int_t rows = json_integer_of(counts, name) + g_ascii_strtoll(cells[0], NULL, 10);
        if (is_picked(task, keys, name))
            json_object_set_new(counts, name, json_integer(rows));
    }
    inventory_take_counts(task, counts);
    return true;
}

const Stage visible_take[] = {
    {.on_thread = write_query}, {.for_engine = ask}, {.on_thread = take_rows}, {0}};
