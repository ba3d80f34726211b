/* What is Parquet's own in the conversion of a leaf: the engine's types for it, and its times. */
#pragma once

#include "exec/worker/scan/parquet/writer.h"
#include "exec/worker/scan/stored/leaf.h"

typedef struct {
    Conversion conversion;
    const Writer *writer;
    bool text_is_bytes;
    bool bytes_are_text; /* those that the file does not mark as anything */
} ParquetConversion;

ParquetConversion parquet_conversion(Build *build, const Writer *writer, bool text_is_bytes,
                                     bool bytes_are_text);
