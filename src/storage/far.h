/* The calls of file.h for remote paths. Private to src/storage/. */
#pragma once

#include "storage/file.h"

/* Beside a staged file, while its upload may be unfinished. */
#define FAR_NOTE_SUFFIX ".upload"

bool far_stat(const char *path, FileInfo *info, GError **error);
FileId far_identify(const char *path);

typedef struct FarReader FarReader;

FarReader *far_open(const char *path, FileInfo *info, GError **error);
void far_close(FarReader *reader);
void far_read_ahead(FarReader *reader);
int64_t far_read(FarReader *reader, void *buffer, size_t length, int64_t offset, GError **error);

/* An error of these names the path. */
bool far_create(const char *path, const void *data, size_t length, GError **error);
bool far_put(const char *staged, const char *path, GError **error);
bool far_remove(const char *path, bool is_folder, GError **error);
