/* The values of one leaf of a Parquet schema in one row group, as pages. */
#pragma once

#include "base/bytes.h"
#include "exec/worker/scan/parquet/element.h"
#include "exec/worker/write/format/codec.h"

/* Parquet's repetition and definition levels. */
typedef struct {
    uint32_t repeated;
    uint32_t defined;
} Levels;

typedef struct {
    Physical physical;
    Levels deepest;
    PageCodec codec;
    GPtrArray *path; /* of names */
} ChunkForm;

typedef struct Chunk Chunk;

/* It borrows the form. */
Chunk *chunk_new(const ChunkForm *form);
void chunk_free(Chunk *chunk);

/* For a value that is NULL, or lies in something that is NULL or empty. */
void chunk_add_null(Chunk *chunk, Levels levels);

/* `value` is as the format stores it, without a length. `rank` orders those that are numbers. */
void chunk_add(Chunk *chunk, uint32_t repeated, Bytes value, __int128 rank);

/* About how much memory it holds. */
size_t chunk_bytes(const Chunk *chunk);

/*
 * Gives its bytes, which are to stand at `offset` in the file, and appends its ColumnChunk to
 * `footer` and its size when unpacked to *plain_bytes. NULL if a page could not be packed.
 */
GByteArray *chunk_finish(Chunk *chunk, int64_t offset, GByteArray *footer, int64_t *plain_bytes);
