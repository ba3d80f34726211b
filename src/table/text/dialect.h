/* How a text, OpenCSV or JSON table's files are written, from its SerDe and table properties. */
#pragma once

#include "table/table.h"
#include "table/text/encoding.h"
#include "table/text/mark.h"

#define HEADER_PROPERTY "skip.header.line.count"
#define ENCODING_PROPERTY "serialization.encoding"
#define TIME_FORMATS_PROPERTY "timestamp.formats"
#define EXTRA_KEYS_PROPERTY "text.ignore.extra.fields"
#define DIALECT_SEPARATORS 26
#define MAX_LINE_MB 2

typedef struct {
    /* Between fields, and then between the parts of nested values, level by level. */
    Mark separators[DIALECT_SEPARATORS];
    Mark quote; /* only OpenCSV has one */
    Mark escape;
} Marks;

typedef enum { BINARY_BASE64_OR_RAW, BINARY_BASE64, BINARY_RAW } BinaryForm;

/* Its strings are borrowed from the table. */
typedef struct {
    Encoding encoding;
    const char *record_end; /* in place of a line's end, or NULL */
    Mark line_end;          /* the same, as LINES TERMINATED BY gives it */
    int64_t header_lines;
    int64_t footer_lines;
    Marks marks;
    /* Hive writes a mark such as thorn as one byte. These are for the lines that are not UTF-8. */
    Marks byte_marks;
    bool has_byte_marks;
    bool has_own_escape; /* OpenCSV's escapeChar is declared */
    bool last_takes_rest;
    bool is_strict;           /* what Hive would misread fails the query */
    bool checks_values;       /* so does a value in another spelling */
    const char *null_text;    /* NULL if there is none */
    const char *time_formats; /* NULL if there are none */
    BinaryForm binary_form;
    bool short_booleans; /* T, F, 1 and 0 count too */
    struct {
        bool skips_malformed;
        bool keeps_empty_lines;
        bool refuses_extra_keys;
        bool refuses_nested_strings; /* an array or an object in a column of text */
    } json;
} Dialect;

/* Refuses by name what cannot be read faithfully. Any table may be checked so. */
bool dialect_of_table(const Table *table, Dialect *dialect, GError **error);

static inline const Marks *dialect_marks(const Dialect *dialect, Span line)
{
    return dialect->has_byte_marks && !span_is_utf8(line) ? &dialect->byte_marks : &dialect->marks;
}
