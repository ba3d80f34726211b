/* Manifests, which list files, and manifest lists, which list a snapshot's manifests. */
#pragma once

#include "storage/storage.h"
#include "table/iceberg/datafile.h"
#include "table/iceberg/metadata.h"

/* The values of one partition field, over a manifest's files. Bounds leave out NULL and NaN. */
typedef struct {
    bool has_null;
    bool has_nan; /* also where that was not recorded */
    Bytes lower;
    Bytes upper;
} IcebergSummary;

typedef struct {
    char *path; /* its location as recorded */
    int64_t bytes;
    int spec_id;
    IcebergContent content;
    int64_t sequence_number;
    int64_t min_sequence_number;
    int64_t snapshot_id; /* that added it */
    int64_t files[3];    /* by IcebergStatus; counted from the entries where the list lacks them */
    int64_t rows[3];
    GArray *summaries; /* IcebergSummary: one for each field of the spec, or none at all */
    GStringChunk *arena;
} IcebergManifest;

/* With no counts or summaries. */
IcebergManifest *iceberg_manifest_new(const char *path);
void iceberg_manifest_free(IcebergManifest *manifest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IcebergManifest, iceberg_manifest_free)

/* An array that owns its IcebergManifest elements. */
GPtrArray *iceberg_manifests_new(void);

/* A snapshot's manifests. A NULL snapshot has none. Only files in `storage` are opened. */
GPtrArray *iceberg_manifest_list_read(const IcebergMetadata *metadata,
                                      const IcebergSnapshot *snapshot, const Storage *storage,
                                      GError **error);

/*
 * Appends a manifest's live files, those not DELETED, to `files`, with inherited numbers filled in.
 * Stats are kept for the field ids (int) in `wanted`, or for all if that is NULL; those of delete
 * files always are. Formats that we cannot read are refused by name.
 */
bool iceberg_manifest_read(const IcebergMetadata *metadata, const IcebergManifest *manifest,
                           const GArray *wanted, const Storage *storage, GPtrArray *files,
                           GError **error);

/* Adds the locations of its live files, of any kind, to a set that owns its strings. */
bool iceberg_manifest_list_files(const IcebergMetadata *metadata, const IcebergManifest *manifest,
                                 const Storage *storage, GHashTable *locations, GError **error);

/* Sets the error for a file that is `by_equality` and cannot be left alone. Returns false. */
bool iceberg_refuse_equality_deletes(GError **error);

/* All live files of a snapshot, data and deletes, with all their stats. */
GPtrArray *iceberg_snapshot_files(const IcebergMetadata *metadata, const IcebergSnapshot *snapshot,
                                  const Storage *storage, GError **error);

/*
 * Writes a synced manifest for the snapshot `draft` at the absolute `path`. There must be at least
 * one file, and all must have one spec and one content. The caller sets each one's status: ADDED
 * and DELETED entries get the draft's id, and unknown sequence numbers become the draft's.
 */
IcebergManifest *iceberg_manifest_write(const IcebergMetadata *metadata,
                                        const IcebergSnapshot *draft, const GPtrArray *files,
                                        const char *path, GError **error);

/* Writes a synced manifest list. */
bool iceberg_manifest_list_write(const IcebergMetadata *metadata, const IcebergSnapshot *draft,
                                 const GPtrArray *manifests, const char *path, GError **error);

/* Sets a manifest's counts from its entries, for a list of version 1 that lacks them. */
bool iceberg_manifest_count(const IcebergMetadata *metadata, IcebergManifest *manifest,
                            const Storage *storage, GError **error);
