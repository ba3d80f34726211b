/* The files of one decoded scan, and the threads' progress through their parts. */
#pragma once

#include "exec/worker/scan/decoded/decoder.h"

typedef struct {
    char *path;
    FileInfo info; /* when the query was planned */
    guint parts;
} SourceFile;

/* It does not change while the query runs, and owns all but the decoder and the root. */
typedef struct {
    const char *format;
    const Decoder *decoder;
    ReadOptions options;
    const StoredField *root;
    GArray *files; /* SourceFile */
    GArray *ranges;
    int64_t rows;
    uint64_t parts;
} Source;

/* Says which file a decoder's error is of. */
void source_blame(const char *format, const char *path, const ReadOptions *options, GError **error);

/* One run through a source. It borrows the source, and copies the fields. */
typedef struct Pass Pass;

Pass *pass_new(const Source *source, const guint *fields, guint count, bool numbers_rows);
void pass_free(Pass *pass);

/* One thread's place in a pass. It starts as zeros. */
typedef struct {
    const Decoder *decoder;
    FileReader *reader;
    void *file;
    guint file_index;
    bool is_in_part;
    uint64_t part; /* counted through all the files */
    int64_t first_row;
} Cursor;

/* As a decoder's `read`, but 0 only once the pass has no part left. */
int64_t pass_read(Pass *pass, Cursor *cursor, const duckdb_vector *vectors, GError **error);
void cursor_close(Cursor *cursor);
