/* The fields of a record of delimited text or OpenCSV. */
#pragma once

#include "table/text/dialect.h"

typedef struct {
    const Marks *marks;
    const Mark *separator;
    Span rest;
    bool quote_is_open; /* the last field ran to the end inside its quotes */
} Fields;

/* `level` is 0 for a record, 1 for the parts of one of its fields, and so on. */
Fields fields_of(const Marks *marks, Span text, guint level);

/* The next field as it is written, or a missing one at the end. */
Span fields_next(Fields *fields);

/* Whether a field of OpenCSV goes on after the quote that seems to close it. */
bool fields_has_stray_quote(const Marks *marks, Span field);

/* A field's text without its quotes and escapes. It may lie in `scratch`. */
Span fields_decode(const Marks *marks, Span field, GString *scratch);

/* QUOTE_STRAY is a quote from an earlier line that closes in the middle of a field. */
typedef enum { QUOTE_CLOSED, QUOTE_OPEN, QUOTE_STRAY } QuoteState;

/* How a line of OpenCSV ends, if the line before it ended as `before`. */
QuoteState fields_follow_quotes(const Marks *marks, Span line, QuoteState before);
