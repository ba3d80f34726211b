/* The files that a scan of a snapshot has to read. */
#pragma once

#include "storage/storage.h"
#include "table/iceberg/prune.h"

/* The arrays own their IcebergFile elements. */
typedef struct {
    GPtrArray
        *data; /* with stats only for the columns that are tested or are identity partitions */
    GPtrArray *deletes;

    /* What it was chosen from. */
    int64_t all_files;      /* the snapshot's data files */
    int64_t unlisted_files; /* those of them in manifests that were skipped */
    GHashTable *partitions; /* the keys of the others' partitions, where a spec has fields */
} IcebergPlan;

/*
 * Skips what cannot pass the array of IcebergTest, and fails if an equality delete binds what is
 * left. The caller clears *plan, whatever the result.
 */
bool iceberg_plan_scan(const IcebergMetadata *metadata, const IcebergSnapshot *snapshot,
                       const GArray *tests, const Storage *storage, IcebergPlan *plan,
                       GError **error);

/* The path of the one data file that a delete file names, or NULL if it may name several. */
char *iceberg_plan_only_target(const IcebergFile *deletes);

/* Drops the delete files that apply to none of the plan's data files. */
void iceberg_plan_trim_deletes(IcebergPlan *plan);

void iceberg_plan_clear(IcebergPlan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IcebergPlan, iceberg_plan_clear)
