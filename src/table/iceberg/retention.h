/* Which snapshots outlive an expiry, by the specification's Snapshot Retention Policy. */
#pragma once

#include "table/iceberg/metadata.h"

/*
 * Forgets the branches and tags that are past their age, and the snapshots made before `time_ms`
 * that none of the others keeps. A branch's own age limit replaces that time. It deletes no file.
 */
bool iceberg_retention_apply(IcebergMetadata *metadata, int64_t time_ms, int64_t now_ms,
                             GError **error);
