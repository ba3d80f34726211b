/* Compresses a text file as it is written, as Hadoop's GzipCodec or DefaultCodec does. */
#pragma once

#include "exec/worker/write/format/outfile.h"
#include "table/text/span.h"

typedef struct Deflater Deflater;

/* It borrows the file. */
Deflater *deflater_new(Outfile *file, bool is_gzip);
void deflater_free(Deflater *deflater);

bool deflater_write(Deflater *deflater, Span bytes, bool is_last, GError **error);
