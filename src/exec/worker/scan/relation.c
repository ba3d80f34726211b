#include "exec/worker/scan/relation.h"

#include "base/error.h"
#include "exec/worker/runtime/uplink.h"
#include "exec/worker/scan/scanners.h"
#include "exec/worker/scan/shared/draw.h"
#include "exec/worker/scan/shared/prune.h"
#include "exec/worker/trace/tables.h"
#include "storage/file.h"
#include "table/format.h"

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

static void draw_files(Draw *draw, const GPtrArray *partitions)
{
    for (guint i = 0; i < partitions->len; i++) {
        const GPtrArray *paths = ((Partition *)partitions->pdata[i])->files.paths;
        for (guint j = 0; j < paths->len; j++) {
            FileInfo info;
            draw_offer(draw, paths->pdata[j],
                       file_stat(paths->pdata[j], &info, NULL) ? info.bytes : 0);
        }
    }
    draw_choose(draw);
}

static GPtrArray *drawn_paths(const Draw *draw, const GPtrArray *paths)
{
    GPtrArray *drawn = g_ptr_array_new();
    for (guint i = 0; i < paths->len; i++)
        if (draw_has(draw, paths->pdata[i]))
            g_ptr_array_add(drawn, paths->pdata[i]);
    return drawn;
}

static int64_t bytes_of(const GPtrArray *paths)
{
    int64_t bytes = 0;
    for (guint i = 0; i < paths->len; i++) {
        FileInfo info;
        bytes += file_stat(paths->pdata[i], &info, NULL) ? info.bytes : 0;
    }
    return bytes;
}

static void tell_figures(const Table *table, const GPtrArray *partitions, Pruned pruned,
                         const Draw *draw)
{
    int64_t listed = 0, files = 0, bytes = 0;
    for (guint i = 0; i < partitions->len; i++) {
        const FileList *list = &((Partition *)partitions->pdata[i])->files;
        g_autoptr(GPtrArray) drawn = drawn_paths(draw, list->paths);
        listed += list->paths->len;
        files += drawn->len;
        bytes += drawn->len == list->paths->len ? list->bytes : bytes_of(drawn);
    }
    tables_tell(FIGURE_FILES_READ, files);
    tables_tell(FIGURE_FILE_BYTES, bytes);
    if (pruned.is_exact && !pruned.count)
        tables_tell(FIGURE_FILES_SKIPPED, listed - files);
    if (table->partition_keys)
        tables_tell_partitions(partitions->len, pruned.count, pruned.is_exact);
}

static bool add_partition(GArray *kinds, const ScanSpec *scan, const Partition *partition,
                          const Draw *draw, const Storage *data_dirs, GError **error)
{
    const Table *table = scan->table;
    const GPtrArray *paths = partition->files.paths;
    const Table *stored_as = partition->stored_as ? partition->stored_as : table;
    uplink_count(METRIC_INPUT_DIRECTORIES, partition->files.directories);
    if (!paths->len)
        return true;
    if (stored_as->refusal)
        return error_set(error, ERR_UNSUPPORTED, "Cannot read the partition %s of %s.%s: %s",
                         partition->name, table->database, table->name, stored_as->refusal);
    /* A position is a row's offset in text, and its number elsewhere. */
    if (scan->row_ids && formats[stored_as->format].is_text != formats[table->format].is_text)
        return error_set(error, ERR_UNSUPPORTED,
                         "The partition %s of %s.%s has no virtual columns, as it is stored as %s",
                         partition->name, table->database, table->name,
                         formats[stored_as->format].name);
    g_autoptr(GPtrArray) drawn = drawn_paths(draw, paths);
    if (!drawn->len)
        return true;
    ScanFiles *files = files_stored_as(kinds, stored_as, data_dirs);
    for (guint i = 0; i < drawn->len; i++)
        scan_files_add(files, drawn->pdata[i], partition);
    return true;
}

static char *unite_kinds(Duck *duck, const ScanSpec *scan, GArray *kinds, GError **error)
{
    g_autoptr(GPtrArray) no_filters = scan_filters_new();
    const GPtrArray *filters = scan->sample.kind == SAMPLE_NONE ? scan->filters : no_filters;
    g_autoptr(GString) sql = g_string_new(NULL);
    for (guint i = 0; i < kinds->len; i++) {
        ScanFiles *files = &g_array_index(kinds, ScanFiles, i);
        files->row_ids = scan->row_ids;
        if (scan->largest_first)
            scan_files_sort_by_size(files);
        uplink_count(METRIC_INPUT_FILES, files->paths->len);
        g_autofree char *rows =
            scanner_of(files->table->format)->relation(duck, files, filters, error);
        if (!rows || kinds->len == 1)
            return g_steal_pointer(&rows);
        g_string_append_printf(sql, "%s(%s)", i ? " UNION ALL " : "", rows);
    }
    return kinds->len ? g_strdup(sql->str) : scan_of_no_files(scan->table->columns, scan->row_ids);
}

char *relation_of_files(Duck *duck, const ScanSpec *scan, const Storage *data_dirs, GError **error)
{
    Pruned pruned;
    g_autoptr(GPtrArray) partitions =
        prune_partitions(duck, scan->table, scan->filters, data_dirs, &pruned, error);
    if (!partitions)
        return NULL;
    g_auto(Draw) draw = draw_new(scan->sample);
    if (draw_goes_by_size(&draw))
        draw_files(&draw, partitions);
    tell_figures(scan->table, partitions, pruned, &draw);
    g_autoptr(GArray) kinds = g_array_new(FALSE, FALSE, sizeof(ScanFiles));
    g_array_set_clear_func(kinds, (GDestroyNotify)scan_files_clear);
    for (guint i = 0; i < partitions->len; i++)
        if (!add_partition(kinds, scan, partitions->pdata[i], &draw, data_dirs, error))
            return NULL;
    return draw_rows(&draw, unite_kinds(duck, scan, kinds, error));
}

char *relation_made_opaque(char *relation)
{
    g_autofree char *rows = relation;
    return g_strdup_printf(
        "SELECT coalesce(COLUMNS(*), CASE WHEN random() < 0 THEN error('') END) FROM (%s)", rows);
}
