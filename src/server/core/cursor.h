/*
 * How far a client has fetched. The loop measures out a portion of rows without looking at them,
 * and any one thread may then read it.
 */
#pragma once

#include "exec/spool.h"
#include "hs2/batch.h"

typedef struct Cursor Cursor;

typedef struct {
    Cursor *cursor;
    const GPtrArray *columns;
    int64_t first_row;
    guint rows;
    size_t bytes;  /* about */
    size_t weight; /* the most bytes that reading it could go through */
    bool has_more;
    bool is_read;
} Portion;

Cursor *cursor_new(void);
void cursor_free(Cursor *cursor);

/* Fills in the portion's sizes, and whether the cursor has more. It has a row if one is at hand. */
bool cursor_measure(Portion *portion, Spool *spool, guint max_rows, size_t max_bytes,
                    GError **error);

bool cursor_read(Portion *portion, Batch *into, GError **error);
