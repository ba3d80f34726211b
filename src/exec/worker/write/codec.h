/* The compression of a page in a Parquet file that the engine has just written. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* As Parquet numbers them. */
typedef enum { CODEC_NONE = 0, CODEC_SNAPPY = 1, CODEC_GZIP = 2, CODEC_ZSTD = 6 } PageCodec;

/* `plain` has the size that the page's header gives, and must be filled exactly. */
bool codec_unpack(PageCodec codec, const guint8 *packed, size_t length, GByteArray *plain);

/* Replaces what `packed` holds. */
bool codec_pack(PageCodec codec, const GByteArray *plain, GByteArray *packed);
