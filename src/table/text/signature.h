/* What a file of a text table is, by its first bytes and its name. Errors lack the file's name. */
#pragma once

#include "table/text/record.h"

typedef enum { CODEC_NONE, CODEC_GZIP, CODEC_ZLIB, CODEC_DEFLATE, CODEC_BZIP2, CODEC_ZSTD } Codec;

Codec signature_codec(const char *path, Span head);

/* Of the first bytes once unpacked: refuses by name what is not text in the table's encoding. */
bool signature_check_text(const RecordFormat *format, const char *path, Span head, GError **error);
