/* A table's files, sorted into groups that one scan can take. */
#pragma once

#include "exec/worker/scan/stored/format.h"

struct FileGroup {
    StoredFile first;
    const ReadOptions *options;
    Projection *projection;
    bool is_apart;
    GPtrArray *paths;
    GPtrArray *owners; /* what the caller gave with each path */
    int64_t rows;
};

typedef struct {
    const ReadOptions *options;
    bool is_lone;
    GPtrArray *groups; /* FileGroup */
    GHashTable *by_layout;
    GHashTable *by_sql;
} FileGroups;

/* It borrows the options. */
FileGroups groups_new(const ReadOptions *options, guint file_count);
void groups_clear(FileGroups *groups);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FileGroups, groups_clear)

/*
 * The group for a file, among those that are apart or those that are not. `columns` holds Wanted,
 * and is known again by its address. NULL after a failure.
 */
FileGroup *groups_find(FileGroups *groups, const StoredFile *file, const GArray *columns,
                       bool is_apart, GError **error);

void group_add(FileGroup *group, const char *path, int64_t rows, void *owner);

typedef void GroupWriter(GString *sql, const FileGroup *group, void *data);

/* The union of the queries that `write` appends. There is at least one group. */
char *groups_unite(const FileGroups *groups, GroupWriter *write, void *data);
