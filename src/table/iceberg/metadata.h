/*
 * A table's metadata file, of format version 1 or 2. The JSON document is the truth, so members
 * that we do not know survive a commit. The other fields are views of it: an edit makes them
 * anew, and pointers into them do not outlive it. After a failed edit, only free the metadata.
 */
#pragma once

#include "storage/storage.h"
#include "table/iceberg/spec.h"

#define ICEBERG_NO_SNAPSHOT (-1)
#define ICEBERG_NAME_MAPPING "schema.name-mapping.default"
#define ICEBERG_LOG_LENGTH "write.metadata.previous-versions-max"
#define ICEBERG_SNAPSHOTS_KEPT "history.expire.min-snapshots-to-keep"
#define ICEBERG_REFERENCE_AGE "history.expire.max-ref-age-ms"
#define ICEBERG_MAIN_BRANCH "main"

typedef struct {
    int64_t id;
    int64_t parent_id;       /* or ICEBERG_NO_SNAPSHOT */
    int64_t sequence_number; /* 0 in version 1 */
    int64_t timestamp_ms;
    int schema_id;             /* -1 if it is not recorded */
    const char *manifest_list; /* NULL in an early version 1 snapshot, which has `manifests` */
    const json_t *manifests;
    const json_t *summary; /* strings, with "operation" among them; may be NULL */
} IcebergSnapshot;

typedef struct {
    json_t *document; /* with the members of version 2 filled in, also for version 1 */
    char *path;       /* the real path that it was loaded from or saved to; NULL for a new table */
    int format_version;
    const char *location; /* of the table's folder, as recorded: see files.h */
    json_t *properties;
    int64_t last_sequence_number;
    GPtrArray *schemas;   /* IcebergSchema */
    GPtrArray *specs;     /* IcebergSpec */
    GPtrArray *snapshots; /* IcebergSnapshot, in the document's order */
    const IcebergSchema *schema;
    const IcebergSpec *spec;
    const IcebergSnapshot *current; /* NULL until something is written */
} IcebergMetadata;

/* An empty, unpartitioned table in the folder at the absolute path `folder`. It writes nothing. */
IcebergMetadata *iceberg_metadata_new(const char *folder, const GPtrArray *columns,
                                      int format_version, GError **error);

/* Reads a metadata file, plain or gzipped, that lies in `storage`. */
IcebergMetadata *iceberg_metadata_load(const char *location, const Storage *storage,
                                       GError **error);

/* Copies `document`. Features that we lack are refused by name. */
IcebergMetadata *iceberg_metadata_from_json(const json_t *document, GError **error);

/*
 * Writes a synced file at `path`, which becomes metadata->path. The old file joins the metadata
 * log. Locations that fall off that log are added to `dropped` (owned strings), unless it is NULL.
 */
bool iceberg_metadata_save(IcebergMetadata *metadata, const char *path, int64_t now_ms,
                           GPtrArray *dropped, GError **error);

/* Makes the views anew after a change to the document. */
bool iceberg_metadata_refresh(IcebergMetadata *metadata, GError **error);

void iceberg_metadata_free(IcebergMetadata *metadata);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IcebergMetadata, iceberg_metadata_free)

/* Each is NULL if there is none with the id. */
const IcebergSchema *iceberg_metadata_schema(const IcebergMetadata *metadata, int id);
const IcebergSpec *iceberg_metadata_spec(const IcebergMetadata *metadata, int id);
const IcebergSnapshot *iceberg_metadata_snapshot(const IcebergMetadata *metadata, int64_t id);

/* The current snapshot's id, or ICEBERG_NO_SNAPSHOT. */
int64_t iceberg_metadata_current_id(const IcebergMetadata *metadata);

/* When the current snapshot became so, in milliseconds since 1970, or 0. */
int64_t iceberg_metadata_last_change(const IcebergMetadata *metadata);

/* A property that holds a positive number, or `otherwise`. */
int64_t iceberg_metadata_count_property(const IcebergMetadata *metadata, const char *name,
                                        int64_t otherwise);
