/* The codecs of an Avro file's blocks. */
#pragma once

#include "base/bytes.h"

/* Fills an empty array. False if the block is damaged, or holds well over `most` bytes. */
typedef bool AvroCodec(Bytes packed, size_t most, GByteArray *plain);

/* Sets *codec to NULL for blocks that are not compressed. `name` may be NULL for those. */
bool avro_codec_find(const char *name, AvroCodec **codec, GError **error);
