#include "exec/worker/scan/relation.h"

#include "exec/worker/runtime/uplink.h"
#include "exec/worker/scan/scanners.h"
#include "exec/worker/scan/shared/prune.h"

char *relation_of_files(Duck *duck, const ScanSpec *scan, const Storage *data_dirs, GError **error)
{
    const Table *table = scan->table;
    const GPtrArray *filters = scan->filters;
    g_autoptr(GPtrArray) partitions = prune_partitions(duck, table, filters, data_dirs, error);
    if (!partitions)
        return NULL;
    g_auto(ScanFiles) files = scan_files_new(table);
    for (guint i = 0; i < partitions->len; i++) {
        const Partition *partition = partitions->pdata[i];
        uplink_count(METRIC_INPUT_DIRECTORIES, partition->files.directories);
        for (guint j = 0; j < partition->files.paths->len; j++)
            scan_files_add(&files, partition->files.paths->pdata[j], partition);
    }
    if (scan->largest_first)
        scan_files_sort_by_size(&files);
    uplink_count(METRIC_INPUT_FILES, files.paths->len);
    if (!files.paths->len)
        return scan_without_rows(table->columns);
    return scanner_of(table->format)->relation(duck, &files, filters, error);
}

char *relation_made_opaque(char *relation)
{
    g_autofree char *rows = relation;
    return g_strdup_printf(
        "SELECT coalesce(COLUMNS(*), CASE WHEN random() < 0 THEN error('') END) FROM (%s)", rows);
}
