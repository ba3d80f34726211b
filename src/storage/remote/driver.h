/* What a kind of store must do. Each call blocks, tries again as it may, and gives only a cause. */
#pragma once

#include "base/bytes.h"
#include "storage/remote/stores.h"

typedef enum { REMOTE_MISSING, REMOTE_FILE, REMOTE_FOLDER } RemoteKind;

typedef struct {
    RemoteKind kind;
    int64_t bytes;
    int64_t modified; /* in seconds since 1970 */
    uint64_t version; /* it differs once the contents do */
} RemoteInfo;

typedef struct {
    const Stores *stores;
    Address address;
} Place;

/* `name` is one step of a path. */
typedef void EntryVisit(const char *name, const RemoteInfo *info, void *data);

/* For all of these, what is missing is no error unless they say so. */
typedef struct {
    bool (*look)(const Place *place, RemoteInfo *info, GError **error);
    bool (*list)(const Place *place, EntryVisit *visit, void *data, GError **error);

    /* Appends exactly those bytes of the file that `info` describes, or fails. */
    bool (*fetch)(const Place *place, const RemoteInfo *info, int64_t offset, size_t length,
                  GByteArray *out, GError **error);

    /* `note` is a local path that it may use, or NULL for contents that need none. */
    bool (*put)(const Place *place, Bytes contents, const char *note, GError **error);
    bool (*make_folder)(const Place *place, GError **error);
    bool (*remove)(const Place *place, bool is_folder, GError **error);
} StoreDriver;

#define REMOTE_REPLACED "it was replaced or deleted while it was being read"

extern const StoreDriver s3_driver;
extern const StoreDriver webhdfs_driver;
