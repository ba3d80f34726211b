/* A row as a line of text, in each of the three SerDes. */
#pragma once

#include "exec/worker/write/format/encoder.h"
#include "table/properties.h"
#include "table/text/dialect.h"

typedef struct {
    const FileDesign *design;
    Dialect dialect;
    const Marks *marks;  /* the dialect's, as Hive writes them */
    GString *text;       /* in UTF-8, without its end */
    GString *value;      /* for one at a time */
    bool is_marked[256]; /* the bytes with which a mark or a line's end starts */
} TextLine;

/* Each appends a row of the design's cells, or refuses a value that would be read as another. */
bool delimited_append_row(TextLine *line, idx_t row, GError **error);
bool csv_append_row(TextLine *line, idx_t row, GError **error);
bool json_append_row(TextLine *line, idx_t row, GError **error);

static inline void line_append_mark(TextLine *line, const Mark *mark)
{
    g_string_append_len(line->text, mark->bytes, mark->length);
}

/* It lasts until the next is asked for. */
static inline Span line_value(TextLine *line, const Cells *cells, idx_t row)
{
    cells_append_text(g_string_truncate(line->value, 0), cells, row);
    return span_of_string(line->value);
}

static inline bool line_is_ended_by(const TextLine *line, char byte)
{
    return (byte == '\n' || byte == '\r') && !line->dialect.record_end &&
           !line->dialect.line_end.length;
}
