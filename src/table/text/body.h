/* The lines of a file between its header and its footer, batch by batch. This blocks. */
#pragma once

#include "table/text/lines.h"

/* It owns its text, so that one thread can split it while another reads on. */
typedef struct {
    GString *text;
    GArray *ends;    /* of each line in the text: size_t */
    GArray *numbers; /* int64_t */
    GArray *offsets; /* likewise */
} LineBatch;

void line_batch_init(LineBatch *batch);
void line_batch_clear(LineBatch *batch);
Line line_batch_get(const LineBatch *batch, guint index);

typedef struct Body Body;

/* It borrows both, and opens the file at its first batch. */
Body *body_new(const RecordFormat *format, const char *path);
void body_free(Body *body);

/* Fills an empty batch with at most `max_lines`, and fewer if they are long. */
bool body_read(Body *body, guint max_lines, LineBatch *batch, GError **error);
bool body_is_finished(const Body *body);
