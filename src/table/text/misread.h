/*
 * Tells the lines and values that were saved in another way than their table declares. The errors
 * lack the file and the line.
 */
#pragma once

#include "table/text/record.h"

#define HIVE_SEPARATOR '\001'

/* False if the header has the table's columns in other places. */
bool misread_check_header(const RecordFormat *format, Span header, GError **error);

/* Of OpenCSV whose quotes do not show where its fields end. Returns false. */
bool misread_refuse_quote(Span text, GError **error);

/* Of a line that is not JSON. It `fits` if it has a field for each column, and no more. */
bool misread_check_line(const Record *record, Span line, Span first_field, bool fits);

/* Of trimmed text that is not of its column's type: false if it is a value in another spelling. */
bool misread_check_value(const Record *record, const RecordColumn *column, Span text);

/* Says what the column has, and what it needs. Returns false. */
bool misread_refuse_value(const Record *record, const RecordColumn *column, Span text,
                          const char *expected);

/* Of a value that would be cut or lost, where Hive keeps it. Returns false. */
bool misread_refuse_misfit(const Record *record, const RecordColumn *column, Span text);

/* False if a value has bytes outside the table's encoding, other than its own marks. */
bool misread_check_bytes(const Record *record, Span text);
