/* A reader of our own for a format that the engine lacks. It fills the engine's vectors. */
#pragma once

#include <duckdb.h>

#include "exec/worker/scan/decoded/ranges.h"
#include "storage/file.h"

/* What a query needs of each file. */
typedef struct {
    const guint *fields; /* places among the root's children, in any order */
    guint count;
    const GArray *ranges; /* Range; rows outside any of them may be left out */
    bool numbers_rows;
} Selection;

typedef struct {
    int64_t rows;
    bool rows_are_guessed;
    guint parts; /* that threads can read apart; in their order they give that of the rows */
} Contents;

/* One thread uses an open file. An error gives only the cause. */
typedef struct {
    /* It borrows both. */
    void *(*open)(const FileReader *reader, const ReadOptions *options, GError **error);
    void (*close)(void *file);

    /* A new tree. The engine's type for each field is that of its Hive type, or BLOB for none. */
    StoredField *(*describe)(void *file, Contents *contents, GError **error);

    /* The selection is the same for each part, and outlasts the file. */
    bool (*start)(void *file, const Selection *selection, guint part, GError **error);

    /*
     * Puts rows into one vector for each selected field. Gives their number, which is 0 at the end
     * of the part, or -1. If rows are numbered, these follow one another from *first_row.
     */
    int64_t (*read)(void *file, const duckdb_vector *vectors, int64_t *first_row, GError **error);
} Decoder;
