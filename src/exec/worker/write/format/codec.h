/* The compression of a page in a Parquet file. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* For zlib. */
#define GZIP_WINDOW (MAX_WBITS + 16)
#define GZIP_MEMORY_LEVEL 8

/* As Parquet numbers them. */
typedef enum { CODEC_NONE = 0, CODEC_SNAPPY = 1, CODEC_GZIP = 2, CODEC_ZSTD = 6 } PageCodec;

#define CODEC_NAMES "snappy, zstd, gzip and uncompressed"

/* By one of those names, in any case. */
bool codec_find(const char *name, PageCodec *codec);
const char *codec_name(PageCodec codec);

/* `plain` has the size that the page's header gives, and must be filled exactly. */
bool codec_unpack(PageCodec codec, const guint8 *packed, size_t length, GByteArray *plain);

/* Replaces what `packed` holds. */
bool codec_pack(PageCodec codec, const GByteArray *plain, GByteArray *packed);
