/* Which files of one of Hive's transactional tables hold its rows. This blocks. */
#pragma once

#include "table/layout.h"

typedef struct {
    int64_t highest;
    int64_t first_open; /* INT64_MAX if none is */
    GArray *unfinished; /* int64_t, sorted: those that are open or were aborted */
} ValidIds;

typedef struct {
    ValidIds writes;       /* by which folders are named */
    ValidIds transactions; /* those of compactions count too */
    bool are_transactions; /* the writes, as before Hive 3 */
} ValidWrites;

void valid_writes_clear(ValidWrites *writes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ValidWrites, valid_writes_clear)

bool table_is_transactional(const Table *table);

/* Fills in the partition's files. It refuses one whose deletes and updates would need merging. */
bool acid_list_files(const Table *table, Partition *partition, const ValidWrites *writes,
                     const Storage *data_dirs, GError **error);
