#include "server/statement/tables/inventory.h"

#include <inttypes.h>

#include "base/pace.h"
#include "base/units.h"
#include "catalog/catalog.h"
#include "catalog/holdings.h"
#include "server/statement/tables/contents.h"
#include "server/statement/tables/findings.h"
#include "store/statistics.h"
#include "table/properties.h"

static bool choose(void *data, const GPtrArray *partitions, guint known_keys, bool *wanted,
                   GError **error G_GNUC_UNUSED)
{
    const Task *task = data;
    const GPtrArray *specs = task->statement->partitions;
    for (guint i = 0; i < partitions->len; i++) {
        const Partition *partition = partitions->pdata[i];
        wanted[i] = !specs->len;
        for (guint j = 0; !wanted[i] && j < specs->len; j++)
            wanted[i] = spec_matches(specs->pdata[j], task->table, partition->values, known_keys);
    }
    return true;
}

GPtrArray *inventory_find(const Task *task, GError **error)
{
    if (!catalog_check_unrestricted(task->viewer, task->table, error))
        return NULL;
    return catalog_find_partitions(task->table, task->data_dirs, NULL, choose, (void *)task, error);
}

static void holding_free(void *data)
{
    pace_point();
    Holding *holding = data;
    g_free(holding->name);
    g_free(holding->location);
    g_free(holding->fingerprint);
    g_free(holding);
}

static Holding *holding_for(GPtrArray *holdings, const Partition *partition)
{
    pace_point();
    Holding *last = holdings->len ? holdings->pdata[holdings->len - 1] : NULL;
    if (last && g_str_equal(last->name, partition->name))
        return last;
    Holding *holding = g_new(Holding, 1);
    *holding =
        (Holding){.name = g_strdup(partition->name), .fingerprint = g_strdup(""), .rows = -1};
    g_ptr_array_add(holdings, holding);
    return holding;
}

static int compare_holdings(const void *a, const void *b)
{
    return g_strcmp0((*(Holding *const *)a)->name, (*(Holding *const *)b)->name);
}

static Holding *add_iceberg_holding(Task *task, GHashTable *by_name, const char *name)
{
    Holding *holding = g_new(Holding, 1);
    *holding = (Holding){.name = g_strdup(name), .location = g_strdup(task->table->location)};
    g_ptr_array_add(findings_of(task)->holdings, holding);
    g_hash_table_insert(by_name, holding->name, holding);
    return holding;
}

/* The manifests have the counts. */
static bool take_from_manifests(Task *task, GError **error)
{
    Findings *findings = findings_of(task);
    g_autoptr(GPtrArray) files = contents_load(task, error) ? contents_files(task, error) : NULL;
    if (!files)
        return false;
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    findings->holdings = g_ptr_array_new_with_free_func(holding_free);
    for (guint i = 0; i < files->len; i++) {
        const IcebergFile *file = files->pdata[i];
        g_autofree char *name = iceberg_partition_name(findings->metadata, file);
        Holding *holding = g_hash_table_lookup(by_name, name);
        if (!holding)
            holding = add_iceberg_holding(task, by_name, name);
        holding->files += file->path != NULL;
        holding->bytes += file->bytes;
        holding->rows += file->content == ICEBERG_DATA ? file->rows : -file->rows;
    }
    if (!files->len && !iceberg_spec_is_partitioned(findings->metadata->spec))
        add_iceberg_holding(task, by_name, "");
    pace_sort(findings->holdings, compare_holdings);
    return true;
}

void inventory_take_counts(Task *task, const json_t *counts)
{
    GPtrArray *holdings = findings_of(task)->holdings =
        g_ptr_array_new_with_free_func(holding_free);
    g_autoptr(GPtrArray) names = properties_sorted_names(counts);
    for (guint i = 0; i < names->len; i++) {
        Holding holding = {.name = g_strdup(names->pdata[i]),
                           .location = g_strdup(task->table->location),
                           .files = -1,
                           .bytes = -1,
                           .rows = json_integer_of(counts, names->pdata[i])};
        g_ptr_array_add(holdings, g_memdup2(&holding, sizeof holding));
    }
}

bool inventory_is_partitioned(const Task *task)
{
    Findings *findings = findings_of(task);
    const GPtrArray *holdings = findings->holdings;
    const Holding *last = holdings && holdings->len ? holdings->pdata[holdings->len - 1] : NULL;
    return findings->metadata
               ? iceberg_spec_is_partitioned(findings->metadata->spec) || (last && *last->name)
               : task->table->partition_keys > 0;
}

bool inventory_take(Task *task, GError **error)
{
    Findings *findings = findings_of(task);
    if (task->table->format == FORMAT_ICEBERG)
        return take_from_manifests(task, error);
    g_autoptr(GPtrArray) partitions = inventory_find(task, error);
    if (!partitions || !catalog_list_files(task->table, partitions, task->data_dirs, error))
        return false;
    findings->holdings = g_ptr_array_new_with_free_func(holding_free);
    for (guint i = 0; i < partitions->len; i++) {
        const Partition *partition = partitions->pdata[i];
        Holding *holding = holding_for(findings->holdings, partition);
        if (!holding->files) {
            g_free(holding->location);
            holding->location = g_strdup(partition->location);
        }
        holding->files += partition->files.paths->len;
        holding->bytes += partition->files.bytes;
        g_autofree char *earlier = holding->fingerprint;
        holding->fingerprint =
            g_strconcat(earlier, g_checksum_get_string(partition->files.fingerprint), NULL);
    }
    return true;
}

bool inventory_count_rows(Task *task, Store *store, GError **error G_GNUC_UNUSED)
{
    Findings *findings = findings_of(task);
    if (findings->metadata || !findings->holdings || task->table->is_restricted)
        return true;
    for (guint i = 0; i < findings->holdings->len; i++) {
        Holding *holding = findings->holdings->pdata[i];
        holding->rows =
            statistics_find_rows(store, task->table, holding->name, holding->fingerprint);
    }
    return true;
}

static int64_t add_known(int64_t a, int64_t b)
{
    return a < 0 || b < 0 ? -1 : a + b;
}

Holding inventory_total(const GPtrArray *holdings)
{
    Holding total = {0};
    for (guint i = 0; i < holdings->len; i++) {
        const Holding *holding = holdings->pdata[i];
        total.files = add_known(total.files, holding->files);
        total.bytes = add_known(total.bytes, holding->bytes);
        total.rows = add_known(total.rows, holding->rows);
    }
    return total;
}

char *inventory_size_text(int64_t bytes)
{
    if (bytes < KIB)
        return g_strdup_printf("%" PRId64 "B", bytes);
    const char *unit = "KMGTPE";
    double size = (double)bytes / KIB;
    for (; size >= KIB; unit++)
        size /= KIB;
    return g_strdup_printf("%.2f%cB", size, *unit);
}
