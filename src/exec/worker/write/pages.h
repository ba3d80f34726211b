/* Narrows the decimals in one column chunk, which the engine writes as plain values of 16 bytes. */
#pragma once

#include <stdint.h>

#include "exec/worker/write/format/codec.h"

#define ENGINE_DECIMAL_BYTES 16

typedef struct {
    PageCodec codec;
    size_t width;     /* that the values are to have */
    bool is_repeated; /* it lies in a list or a map */
} PageForm;

/* Appends the new pages to `out`. Returns their size when unpacked, with their headers, or -1. */
int64_t pages_narrow(const GByteArray *chunk, PageForm form, GByteArray *out);
