/*
 * The table function that runs a decoder. Its argument is the index of a source. Its columns are
 * file_index, file_row_number, filename, and then the fields as c0, c1 and so on.
 */
#pragma once

#include <duckdb.h>
#include <glib.h>
#include <jansson.h>

G_BEGIN_DECLS

#include "exec/worker/scan/decoded/source.h"

#define DECODED_FUNCTION "decoded_scan"

typedef struct {
    const Source *(*find_source)(int index);
    void (*note_fault)(GError *fault); /* takes it; the engine's threads call this at once */
} FunctionHost;

bool function_register(duckdb_connection connection, FunctionHost host);

G_END_DECLS
