#include "exec/worker/scan/shared/scan.h"

#include <string.h>

#include "base/text.h"
#include "sql/query/print/type.h"
#include "storage/file.h"
#include "storage/path.h"

#define ENCODED_NULL "%"

typedef struct {
    char *path;
    Partition *partition;
    int64_t size;
} SizedFile;

ScanFiles scan_files_new(const Table *table, const Storage *storage)
{
    return (ScanFiles){table, g_ptr_array_new(), g_ptr_array_new(), storage, false};
}

void scan_files_add(ScanFiles *files, const char *path, const Partition *partition)
{
    g_ptr_array_add(files->paths, (void *)path);
    g_ptr_array_add(files->partitions, (void *)partition);
}

static int compare_sizes(const void *first, const void *second)
{
    const SizedFile *a = first;
    const SizedFile *b = second;
    return a->size == b->size ? strcmp(a->path, b->path) : a->size > b->size ? -1 : 1;
}

void scan_files_sort_by_size(ScanFiles *files)
{
    g_autoptr(GArray) sized = g_array_new(FALSE, FALSE, sizeof(SizedFile));
    for (guint i = 0; i < files->paths->len; i++) {
        SizedFile file = {files->paths->pdata[i], files->partitions->pdata[i], 0};
        FileInfo info;
        /* A file that has gone fails when it is read. */
        if (file_stat(file.path, &info, NULL))
            file.size = info.bytes;
        g_array_append_val(sized, file);
    }
    g_array_sort(sized, compare_sizes);
    for (guint i = 0; i < sized->len; i++) {
        files->paths->pdata[i] = g_array_index(sized, SizedFile, i).path;
        files->partitions->pdata[i] = g_array_index(sized, SizedFile, i).partition;
    }
}

void scan_files_clear(ScanFiles *files)
{
    g_clear_pointer(&files->paths, g_ptr_array_unref);
    g_clear_pointer(&files->partitions, g_ptr_array_unref);
}

guint scan_stored_columns(const Table *table)
{
    return table->columns->len - table->partition_keys;
}

char *scan_without_rows(const GPtrArray *columns)
{
    GString *sql = g_string_new("SELECT ");
    for (guint i = 0; i < columns->len; i++) {
        const Column *column = columns->pdata[i];
        g_autofree char *type = engine_type(column->type);
        g_string_append_printf(sql, "%sCAST(NULL AS %s) AS ", i ? ", " : "", type);
        text_append_quoted(sql, column->name, '"');
    }
    return g_string_free(g_string_append(sql, " WHERE false"), FALSE);
}

char *scan_of_no_files(const GPtrArray *columns, bool row_ids)
{
    g_autofree char *rows = scan_without_rows(columns);
    return g_strdup_printf(
        "SELECT *%s FROM (%s)",
        row_ids ? ", NULL::VARCHAR AS \" file\", NULL::BIGINT AS \" position\"" : "", rows);
}

/* The engine takes every local file name for a pattern. */
char *scan_path_pattern(const char *path)
{
    GString *pattern = g_string_new(NULL);
    for (bool is_local = !path_is_remote(path); *path; path++) {
        if (is_local && strchr("*?[", *path))
            g_string_append_printf(pattern, "[%c]", *path);
        else
            g_string_append_c(pattern, *path);
    }
    return g_string_free(pattern, FALSE);
}

void scan_append_path(GString *sql, const char *path)
{
    g_autofree char *pattern = scan_path_pattern(path);
    text_append_quoted(sql, pattern, '\'');
}

void scan_append_paths(GString *sql, const GPtrArray *paths, guint count)
{
    count = MIN(count, paths->len);
    g_string_append_c(sql, '[');
    for (guint64 i = 0; i < count; i++) {
        scan_append_path(sql, paths->pdata[i * paths->len / count]);
        g_string_append_c(sql, ',');
    }
    g_string_append_c(sql, ']');
}

char *scan_encode_value(const char *value)
{
    return g_str_equal(value, DEFAULT_PARTITION) ? g_strdup(ENCODED_NULL)
                                                 : g_uri_escape_string(value, NULL, FALSE);
}

void scan_append_key(GString *sql, const Column *key, const char *encoded)
{
    g_autofree char *type = engine_type(key->type);
    g_string_append_printf(sql, ", CAST(url_decode(nullif(%s, '%s')) AS %s) AS ", encoded,
                           ENCODED_NULL, type);
    text_append_quoted(sql, key->name, '"');
}

/*
 * The files' values lie side by side in one string, which costs one look-up for each chunk of rows.
 * The engine would copy a list, element by element, for each chunk.
 */
static char *encoded_value_of_file(const GPtrArray *values)
{
    size_t width = 0;
    bool all_same = true;
    for (guint i = 0; i < values->len; i++) {
        const char *value = values->pdata[i];
        width = MAX(width, strlen(value));
        all_same = all_same && g_str_equal(value, values->pdata[0]);
    }
    if (all_same)
        return g_strdup_printf("'%s'", (char *)values->pdata[0]);
    GString *sql = g_string_new("rtrim(substr('");
    for (guint i = 0; i < values->len; i++)
        g_string_append_printf(sql, "%-*s", (int)width, (char *)values->pdata[i]);
    g_string_append_printf(sql, "', scan.file_index::BIGINT * %zu + 1, %zu))", width, width);
    return g_string_free(sql, FALSE);
}

void scan_append_keys(GString *sql, const ScanFiles *files)
{
    for (guint i = 0; i < files->table->partition_keys; i++) {
        g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
        for (guint j = 0; j < files->partitions->len; j++)
            g_ptr_array_add(
                values, scan_encode_value(((Partition *)files->partitions->pdata[j])->values[i]));
        g_autofree char *encoded = encoded_value_of_file(values);
        scan_append_key(sql, partition_key(files->table, i), encoded);
    }
}

void scan_append_row_ids(GString *sql, const ScanFiles *files, const char *position)
{
    if (!files->row_ids)
        return;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < files->paths->len; i++)
        g_ptr_array_add(paths, g_uri_escape_string(files->paths->pdata[i], "/", FALSE));
    g_autofree char *encoded = encoded_value_of_file(paths);
    g_string_append_printf(sql, ", url_decode(%s) AS \" file\", %s AS \" position\"", encoded,
                           position);
}
