/* Decodes records into the engine's vectors. */
#pragma once

#include "exec/worker/scan/avro/clock.h"
#include "exec/worker/scan/decoded/decoder.h"
#include "table/avro/cursor.h"
#include "table/avro/fields.h"

typedef struct Sink Sink;

/* It borrows the fields and the clock. */
Sink *sink_new(const AvroField *root, const Selection *selection, const Clock *clock,
               GError **error);
void sink_free(Sink *sink);

/* Gives it an empty vector for each selected field. */
void sink_attach(Sink *sink, const Selection *selection, const duckdb_vector *vectors);

bool sink_take(Sink *sink, AvroCursor *records, idx_t first_row, idx_t count, GError **error);
