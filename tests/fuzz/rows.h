/* Reads a file of a text, OpenCSV or JSON table, from its bytes down to each value. */
#pragma once

#include "table/table.h"
#include "target.h"

typedef struct {
    TableFormat format;
    const char *properties; /* in JSON, with single quotes */
} Declaration;

/* The input's first byte picks the declaration, and the rest is the file. */
void rows_read(const Declaration *declarations, size_t count, const uint8_t *data, size_t size);
