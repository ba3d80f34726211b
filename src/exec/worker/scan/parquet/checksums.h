/* Checks a file's pages against their checksums as the engine reads them, which it does not do. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "storage/file.h"

typedef struct Checksums Checksums;

/* `chunks` has the offset of each column chunk, as int64_t. The first page speaks for all. */
bool checksums_are_in(const FileReader *reader, const GArray *chunks);

/* For one reader, which goes from a page's header on to its contents. */
Checksums *checksums_new(const FileReader *reader, const GArray *chunks, bool is_prefetched);
void checksums_free(Checksums *checksums);

/* Takes note of what was read. False if it completes a page that is damaged. */
bool checksums_follow(Checksums *checksums, const void *bytes, int64_t length, int64_t offset);
