/* A table's snapshots: finding them, and edits of the metadata that add and choose them. */
#pragma once

#include "table/iceberg/metadata.h"

/* A moment at which a snapshot became the current one. */
typedef struct {
    int64_t timestamp_ms;
    int64_t snapshot_id;
} IcebergMoment;

/* IcebergMoment, oldest first. */
GArray *iceberg_snapshot_log(const IcebergMetadata *metadata);

/* Each fails with a message for the user. The second finds what was current at that time. */
const IcebergSnapshot *iceberg_snapshot_by_id(const IcebergMetadata *metadata, int64_t id,
                                              GError **error);
const IcebergSnapshot *iceberg_snapshot_at(const IcebergMetadata *metadata, int64_t time_ms,
                                           GError **error);

/* The schema that it was written with, or the current one where that is not recorded. */
const IcebergSchema *iceberg_snapshot_schema(const IcebergMetadata *metadata,
                                             const IcebergSnapshot *snapshot);

/* Whether `id` is the current snapshot, or one that it descends from. */
bool iceberg_snapshot_is_ancestor(const IcebergMetadata *metadata, int64_t id);

/*
 * The current snapshot's child to be: a new id, the next sequence number, and a time later than any
 * in the log. The caller writes its manifests, sets `manifest_list` and `summary`, and adds it.
 */
IcebergSnapshot iceberg_snapshot_draft(const IcebergMetadata *metadata, int64_t now_ms);

/* Copies the draft into the metadata, as the current snapshot. */
bool iceberg_snapshot_add(IcebergMetadata *metadata, const IcebergSnapshot *draft, GError **error);

/* Makes any snapshot the current one. */
bool iceberg_snapshot_set_current(IcebergMetadata *metadata, int64_t id, int64_t now_ms,
                                  GError **error);

/* The same for an ancestor: by its id, or the newest that was made at or before a time. */
bool iceberg_snapshot_rollback(IcebergMetadata *metadata, int64_t id, int64_t now_ms,
                               GError **error);
bool iceberg_snapshot_rollback_to_time(IcebergMetadata *metadata, int64_t time_ms, int64_t now_ms,
                                       GError **error);
