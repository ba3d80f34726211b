/* A file's bytes, unpacked if it is compressed. This blocks. Errors lack the file's name. */
#pragma once

#include "table/text/span.h"

typedef struct Unpacker Unpacker;

Unpacker *unpacker_open(const char *path, GError **error);
void unpacker_free(Unpacker *unpacker);

bool unpacker_is_packed(const Unpacker *unpacker);

/*
 * The next bytes, which last until the next call; none at the end. Streams may follow one another,
 * and the last must be whole.
 */
bool unpacker_next(Unpacker *unpacker, Span *bytes, GError **error);
