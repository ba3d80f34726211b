/* What the scans of all formats share. */
#pragma once

#include "exec/worker/duck.h"
#include "table/filter.h"
#include "table/layout.h"

/* Files, each with the partition that it is in. The arrays borrow their elements. */
typedef struct {
    const Table *table;
    GPtrArray *paths;
    GPtrArray *partitions;
} ScanFiles;

ScanFiles scan_files_new(const Table *table);
void scan_files_add(ScanFiles *files, const char *path, const Partition *partition);

/* The largest first and then by path, as Hive on Tez sorts its splits. */
void scan_files_sort_by_size(ScanFiles *files);

void scan_files_clear(ScanFiles *files);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ScanFiles, scan_files_clear)

/* The number of columns that are not partition keys. */
guint scan_stored_columns(const Table *table);

void scan_append_path(GString *sql, const char *path);

/* A list of at most `count` of the files, evenly spread. */
void scan_append_paths(GString *sql, const GPtrArray *paths, guint count);

/* Continues a select list with the partition keys, found by the file_index of the relation `scan`.
 */
void scan_append_keys(GString *sql, const ScanFiles *files);

/* A partition's value in ASCII, with no quote, space or comma. */
char *scan_encode_value(const char *value);

/* A select item that gives `key` from `encoded`, an expression for such text. */
void scan_append_key(GString *sql, const Column *key, const char *encoded);
