/* An external table's partitions and files, as they are now. This blocks. */
#pragma once

#include "storage/storage.h"
#include "table/location.h"
#include "table/partition.h"

typedef struct {
    char *name;    /* as partition_name gives it; "" for a table that has no keys */
    char **values; /* as partition_value gives them */
    char *location;
    Table *stored_as; /* NULL unless its files are not in the format that the table has now */
    FileList files;
} Partition;

/*
 * Clears `wanted[i]` for each of the Partitions that cannot match. Only their first `known_keys`
 * values are known yet.
 */
typedef bool (*PartitionChooser)(void *data, const GPtrArray *partitions, guint known_keys,
                                 bool *wanted, GError **error);

/* For lists of Partitions that are made elsewhere. */
GPtrArray *layout_partitions_new(void);
Partition *layout_add(GPtrArray *partitions, const char *name, const char *location);
bool layout_keep_chosen(GPtrArray *partitions, guint known_keys, PartitionChooser choose,
                        void *data, GError **error);
void layout_sort(GPtrArray *partitions);

/*
 * The Partitions in the table's folders and those added by statement, less those dropped, sorted by
 * name and without their files. A table with no keys has one. No folder is opened that `choose`,
 * which may be NULL, has turned down. Folders such as month=1 and month=01 give the same name
 * twice.
 */
GPtrArray *layout_find_partitions(const Table *table, const Storage *data_dirs,
                                  PartitionChooser choose, void *data, GError **error);

/* All of those, where a folder whose name does not fit the keys is left out and is no error. */
GPtrArray *layout_find_fitting(const Table *table, const Storage *data_dirs, GError **error);

/* Fills in the `files` of each. A partition that was added, here or in the metastore, need not have
 * a folder yet. */
bool layout_list_files(const Table *table, GPtrArray *partitions, const Storage *data_dirs,
                       GError **error);
