#include "exec/worker/scan/shared/prune.h"

#include "catalog/holdings.h"

typedef struct {
    Duck *duck;
    const Table *table;
    const GPtrArray *filters;
    Pruned *pruned;
} Pruner;

/* How many of the keys must be known to evaluate a filter; more than all if it has other columns.
 */
static guint keys_needed(const Table *table, const ScanFilter *filter)
{
    const GPtrArray *columns = filter->columns;
    guint needed = 1;
    for (size_t i = 0; i < columns->len; i++) {
        const char *name = columns->pdata[i];
        guint key = 0;
        while (key < table->partition_keys && !g_str_equal(partition_key(table, key)->name, name))
            key++;
        needed = MAX(needed, key + 1);
    }
    return needed;
}

/* Partitions added by statement join the others at the last key, so all filters apply there. */
static GString *condition_at(const Pruner *pruner, guint known_keys)
{
    GString *condition = g_string_new(NULL);
    for (size_t i = 0; i < pruner->filters->len; i++) {
        const ScanFilter *filter = pruner->filters->pdata[i];
        guint needed = keys_needed(pruner->table, filter);
        if (needed == known_keys ||
            (needed < known_keys && known_keys == pruner->table->partition_keys))
            g_string_append_printf(condition, "%s(%s)", condition->len ? " AND " : "", filter->sql);
    }
    return condition;
}

static void append_values(GString *sql, const GPtrArray *partitions, guint key)
{
    g_string_append(sql, ", unnest(string_split('");
    for (guint i = 0; i < partitions->len; i++) {
        g_autofree char *value =
            scan_encode_value(((Partition *)partitions->pdata[i])->values[key]);
        g_string_append(g_string_append(sql, i ? "," : ""), value);
    }
    g_string_append(sql, "', ','))");
}

static bool choose(void *data, const GPtrArray *partitions, guint known_keys, bool *wanted,
                   GError **error)
{
    const Pruner *pruner = data;
    g_autoptr(GString) condition = condition_at(pruner, known_keys);
    if (!condition->len)
        return true;
    /* Columns are taken by position, as a key may have any name. */
    g_autoptr(GString) sql = g_string_new("SELECT #1 FROM (SELECT #1 AS \" \"");
    for (guint key = 0; key < known_keys; key++) {
        g_autofree char *position = g_strdup_printf("#%u::VARCHAR", key + 2);
        scan_append_key(sql, partition_key(pruner->table, key), position);
    }
    g_string_append_printf(sql, " FROM (SELECT unnest(range(%u))", partitions->len);
    for (guint key = 0; key < known_keys; key++)
        append_values(sql, partitions, key);
    g_string_append_printf(sql, ")) WHERE %s", condition->str);

    g_auto(duckdb_result) result = {0};
    if (duckdb_query(pruner->duck->connection, sql->str, &result) != DuckDBSuccess)
        return duck_fail(duckdb_result_error(&result), error);
    memset(wanted, false, partitions->len);
    idx_t dropped = partitions->len;
    for (;;) {
        g_auto(duckdb_data_chunk) chunk = duckdb_fetch_chunk(result);
        if (!chunk)
            break;
        dropped -= duckdb_data_chunk_get_size(chunk);
        const int64_t *matches = duckdb_vector_get_data(duckdb_data_chunk_get_vector(chunk, 0));
        for (idx_t row = 0; row < duckdb_data_chunk_get_size(chunk); row++)
            wanted[matches[row]] = true;
    }
    pruner->pruned->count += (int64_t)dropped;
    pruner->pruned->is_exact &= !dropped || known_keys == pruner->table->partition_keys;
    return true;
}

GPtrArray *prune_partitions(Duck *duck, const Table *table, const GPtrArray *filters,
                            const Storage *data_dirs, Pruned *pruned, GError **error)
{
    Pruner pruner = {duck, table, filters, pruned};
    /* A metastore that is given a filter lists only what passes. */
    g_autoptr(GString) on_keys =
        table->catalog == CATALOG_METASTORE ? condition_at(&pruner, table->partition_keys) : NULL;
    *pruned = (Pruned){.is_exact = !on_keys || !on_keys->len};
    g_autoptr(GPtrArray) partitions =
        catalog_find_partitions(table, data_dirs, filters, choose, &pruner, error);
    return partitions && catalog_list_files(table, partitions, data_dirs, error)
               ? g_steal_pointer(&partitions)
               : NULL;
}
