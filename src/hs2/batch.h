/*
 * Rows by column, with each value already in its wire form. An executor encodes a value once; after
 * that it is only copied, from a packed batch into the reply to a fetch.
 */
#pragma once

#include <stdint.h>

#include "base/column.h"

/* The numbers are those of the protocol's union of column kinds. */
typedef enum {
    CELL_BOOL = 1,
    CELL_I8,
    CELL_I16,
    CELL_I32,
    CELL_I64,
    CELL_DOUBLE,
    CELL_STRING,
    CELL_BINARY,
} CellKind;

typedef struct {
    CellKind kind;
    guint rows;
    GByteArray *values; /* a NULL has a placeholder here */
    GByteArray *nulls;  /* a bit for each row; it stops after the last NULL */
} BatchColumn;

typedef struct {
    guint column_count;
    BatchColumn columns[];
} Batch;

Batch *batch_new(const GPtrArray *columns);
void batch_free(Batch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Batch, batch_free)

guint batch_rows(const Batch *batch);
size_t batch_bytes(const Batch *batch);

/* The bytes that a value takes, or 0 for the kinds whose values carry their length. */
guint cell_width(CellKind kind);

void batch_add_null(BatchColumn *column);
void batch_add_integer(BatchColumn *column, int64_t value);
void batch_add_double(BatchColumn *column, double value);
void batch_add_bytes(BatchColumn *column, const void *bytes, size_t length);

/* NULL adds a NULL. */
void batch_add_text(BatchColumn *column, const char *text);

bool batch_is_null(const BatchColumn *column, guint row);

/* A copy of the first value of a column of strings. */
char *batch_first_text(const BatchColumn *column);

/* One block of bytes with all the rows. It leaves the batch empty. */
GBytes *batch_pack(Batch *batch);

/* How many rows it claims to have. */
guint batch_packed_rows(GBytes *packed);

/* Hands out a packed batch's rows, a few at a time. */
typedef struct BatchReader BatchReader;

/* NULL unless the bytes are a sound batch with the columns of `like`. */
BatchReader *batch_reader_new(GBytes *packed, const Batch *like);
void batch_reader_free(BatchReader *reader);

/* Moves up to `max_rows` rows to the end of `into`. Returns whether any are left. */
bool batch_reader_take(BatchReader *reader, Batch *into, guint max_rows);
