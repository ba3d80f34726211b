/*
 * Files and folders in S3 and HDFS, for the rest of src/storage/. Only what lies under the roots in
 * stores.h is ever asked for. An error gives only the cause; see work.h for what else it does.
 */
#pragma once

#include "storage/remote/driver.h"

/* False only if it cannot be told. */
bool remote_look(const char *path, RemoteInfo *info, GError **error);

/* A name may come twice in S3, as a file and as a folder. */
bool remote_list(const char *path, EntryVisit *visit, void *data, GError **error);

/* Of bytes that the file has. */
bool remote_read(const char *path, const RemoteInfo *info, void *buffer, size_t length,
                 int64_t offset, GError **error);

bool remote_put(const char *path, Bytes contents, const char *note, GError **error);
bool remote_abandon_put(const char *note, GError **error);
bool remote_make_folder(const char *path, GError **error);
bool remote_remove(const char *path, bool is_folder, GError **error);
