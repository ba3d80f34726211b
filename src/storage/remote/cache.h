/* The data cache, through which executors read remote files. Its faults only make it miss. */
#pragma once

#include "storage/remote/stores.h"

typedef struct {
    const Stores *stores;
    const char *identity; /* another for each version of each file */
    int64_t bytes;
    /* Gives exactly those bytes in place of what `out` has. */
    bool (*fetch)(void *data, int64_t offset, size_t length, GByteArray *out);
    void *data;
} CachedFile;

/* How much of a read cache_read takes at once. */
size_t cache_step(int64_t offset, size_t length);

/* False if a fetch fails. */
bool cache_read(const CachedFile *file, void *buffer, size_t length, int64_t offset);
