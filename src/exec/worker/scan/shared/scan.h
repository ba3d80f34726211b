/* What the scans of all formats share. */
#pragma once

#include "exec/worker/runtime/duck.h"
#include "table/filter.h"
#include "table/layout.h"

/* Files, each with the partition that it is in. The arrays borrow their elements. */
typedef struct {
    const Table *table;
    GPtrArray *paths;
    GPtrArray *partitions;
    const Storage *storage; /* what else the table may have read */
    bool row_ids;           /* as a ScanSpec has it */
} ScanFiles;

ScanFiles scan_files_new(const Table *table, const Storage *storage);
void scan_files_add(ScanFiles *files, const char *path, const Partition *partition);

/* The largest first and then by path, as Hive on Tez sorts its splits. */
void scan_files_sort_by_size(ScanFiles *files);

void scan_files_clear(ScanFiles *files);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ScanFiles, scan_files_clear)

/* The number of columns that are not partition keys. */
guint scan_stored_columns(const Table *table);

/* The table's columns and no rows, for checking a query. */
char *scan_without_rows(const GPtrArray *columns);

/* The same, with the two columns of a ScanSpec's row_ids if they are asked for. */
char *scan_of_no_files(const GPtrArray *columns, bool row_ids);

/* The engine takes a local path for a pattern. This one matches that file alone. */
char *scan_path_pattern(const char *path);
void scan_append_path(GString *sql, const char *path);

/* A list of at most `count` of the files, evenly spread. */
void scan_append_paths(GString *sql, const GPtrArray *paths, guint count);

/* Continues a select list with the partition keys, found by the file_index of the relation `scan`.
 */
void scan_append_keys(GString *sql, const ScanFiles *files);

/* Continues it with the row's file and `position`, if the files are read with row_ids. */
void scan_append_row_ids(GString *sql, const ScanFiles *files, const char *position);

/* A partition's value in ASCII, with no quote, space or comma. */
char *scan_encode_value(const char *value);

/* A select item that gives `key` from `encoded`, an expression for such text. */
void scan_append_key(GString *sql, const Column *key, const char *encoded);

/* How the executor reads one format of files. Only `set_up` and `relation` must be there. */
typedef struct {
    const struct FileFormat *files; /* if they describe their own columns */

    /* Once, in a process that will read files. */
    bool (*set_up)(Duck *duck, GError **error);

    /*
     * The rows of one or more files, as a query in the engine's SQL, valid until `end_query`. It
     * may skip rows that fail the `filters`, which are ScanFilter.
     */
    char *(*relation)(const Duck *duck, const ScanFiles *files, const GPtrArray *filters,
                      GError **error);

    /* These run for every query, whatever it reads, and also in a process that is not set up. */
    void (*begin_query)(const char *sql);
    bool (*prepare_retry)(const GError *fault); /* true if the query may now go well */
    void (*explain)(GError **error);            /* puts its scan's error in place of the engine's */
    void (*end_query)(Duck *duck);
} Scanner;
