/* What turns rows into the plain files of one format, as Hive would write them. */
#pragma once

#include "exec/worker/write/format/cells.h"
#include "exec/worker/write/format/outfile.h"
#include "table/write_spec.h"

/* It outlasts the files that are written by it. */
typedef struct {
    const Table *table;
    const Cells *row;     /* its first members are the table's stored columns */
    guint columns;        /* how many those are */
    bool is_directory;    /* and so is not read as a table */
    int64_t buffer_bytes; /* about how much a file may hold back */
    TextCodec text_codec;
} FileDesign;

typedef struct {
    const char *suffix; /* of a table's files */
    /* Refuses what can be told before the query runs. */
    bool (*check)(const FileDesign *design, GError **error);
    /* Gives the state that the rest take. It borrows the file. */
    void *(*begin)(const FileDesign *design, Outfile *file, GError **error);
    /* Takes the rows from `first` up to, and without, `end` that the design's cells now show. */
    bool (*add)(void *state, idx_t first, idx_t end, GError **error);
    bool (*finish)(void *state, GError **error);
    void (*free)(void *state);
} Encoder;

extern const Encoder text_encoder, parquet_encoder;
