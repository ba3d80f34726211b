/* Where each value of a text, OpenCSV or JSON table is written in a line, as Hive's SerDes have it.
 */
#pragma once

#include "table/text/dialect.h"

/* A column or a member of one, with its type's members read once and not for each row. */
typedef struct RecordColumn {
    char *name;
    DataType type; /* with no spelling */
    guint count;
    struct RecordColumn *members;
    GHashTable *fields; /* a struct's members by name */
} RecordColumn;

/* Once made, it may be used on several threads. */
typedef struct {
    const Table *table; /* borrowed */
    Dialect dialect;
    RecordColumn row; /* a struct of the columns that are not partition keys */
    bool has_binary;
} RecordFormat;

bool record_format_init(RecordFormat *format, const Table *table, GError **error);
void record_format_clear(RecordFormat *format);

/* The place of the field that a key of JSON, in its quotes, names; or -1. */
int record_find_field(const RecordColumn *structure, Span key, GString *scratch);

/* One line being read. Its errors lack the file and the line. */
typedef struct {
    const RecordFormat *format;
    const Marks *marks;
    GString *scratch;
    GError **error;
    bool is_only_counted; /* no column is read */
} Record;

/* A value as it is written, and how deep it lies: a column is at level 1. */
typedef struct {
    Span text;
    guint level;
} Written;

/* Sets where each column is written. False for a line that is no row, or with the error. */
bool record_split_line(Record *record, Span line, Written *columns);

bool record_is_null(const Record *record, Written value);

/* These take a value that is not NULL. They fail for JSON of another shape. */
bool record_split_struct(const Record *record, const RecordColumn *column, Written value,
                         Written *fields);

/* Appends an array's elements, or a map's keys and values in turn, to an array of Written. */
bool record_split_collection(const Record *record, const RecordColumn *column, Written value,
                             GArray *members);

/* A plain value's text, which may lie in the scratch. */
bool record_decode(const Record *record, const RecordColumn *column, Written value, Span *text);
