#include "exec/worker/scan/relation.h"

#include "base/error.h"
#include "exec/worker/runtime/uplink.h"
#include "exec/worker/scan/scanners.h"
#include "exec/worker/scan/shared/prune.h"

/* A table's format can be changed in Hive, and its older partitions keep theirs. */
static ScanFiles *files_stored_as(GArray *kinds, const Table *stored_as, const Storage *data_dirs)
{
    for (guint i = 0; i < kinds->len; i++) {
        ScanFiles *files = &g_array_index(kinds, ScanFiles, i);
        if (files->table == stored_as ||
            (files->table->format == stored_as->format &&
             json_equal(files->table->serde_properties, stored_as->serde_properties)))
            return files;
    }
    ScanFiles files = scan_files_new(stored_as, data_dirs);
    g_array_append_val(kinds, files);
    return &g_array_index(kinds, ScanFiles, kinds->len - 1);
}

static bool add_partition(GArray *kinds, const Table *table, const Partition *partition,
                          const Storage *data_dirs, GError **error)
{
    const GPtrArray *paths = partition->files.paths;
    const Table *stored_as = partition->stored_as ? partition->stored_as : table;
    uplink_count(METRIC_INPUT_DIRECTORIES, partition->files.directories);
    if (!paths->len)
        return true;
    if (stored_as->refusal)
        return error_set(error, ERR_UNSUPPORTED, "Cannot read the partition %s of %s.%s: %s",
                         partition->name, table->database, table->name, stored_as->refusal);
    ScanFiles *files = files_stored_as(kinds, stored_as, data_dirs);
    for (guint i = 0; i < paths->len; i++)
        scan_files_add(files, paths->pdata[i], partition);
    return true;
}

char *relation_of_files(Duck *duck, const ScanSpec *scan, const Storage *data_dirs, GError **error)
{
    const Table *table = scan->table;
    g_autoptr(GPtrArray) partitions =
        prune_partitions(duck, table, scan->filters, data_dirs, error);
    if (!partitions)
        return NULL;
    g_autoptr(GArray) kinds = g_array_new(FALSE, FALSE, sizeof(ScanFiles));
    g_array_set_clear_func(kinds, (GDestroyNotify)scan_files_clear);
    for (guint i = 0; i < partitions->len; i++)
        if (!add_partition(kinds, table, partitions->pdata[i], data_dirs, error))
            return NULL;
    g_autoptr(GString) sql = g_string_new(NULL);
    for (guint i = 0; i < kinds->len; i++) {
        ScanFiles *files = &g_array_index(kinds, ScanFiles, i);
        if (scan->largest_first)
            scan_files_sort_by_size(files);
        uplink_count(METRIC_INPUT_FILES, files->paths->len);
        g_autofree char *rows =
            scanner_of(files->table->format)->relation(duck, files, scan->filters, error);
        if (!rows || kinds->len == 1)
            return g_steal_pointer(&rows);
        g_string_append_printf(sql, "%s(%s)", i ? " UNION ALL " : "", rows);
    }
    return kinds->len ? g_strdup(sql->str) : scan_without_rows(table->columns);
}

char *relation_made_opaque(char *relation)
{
    g_autofree char *rows = relation;
    return g_strdup_printf(
        "SELECT coalesce(COLUMNS(*), CASE WHEN random() < 0 THEN error('') END) FROM (%s)", rows);
}
