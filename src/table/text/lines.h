/*
 * A file's lines as UTF-8, in which bytes outside its encoding stay malformed. A line of OpenCSV
 * goes on while a quote is open. This blocks.
 */
#pragma once

#include "table/text/record.h"

typedef struct {
    Span text;      /* without its end; missing after the last line */
    int64_t number; /* in the file, from 1, of its start */
    int64_t offset; /* of its first byte; -1 if the file is compressed, or in another encoding */
} Line;

typedef struct LineReader LineReader;

/* It borrows both, and opens the file at its first line. */
LineReader *lines_new(const RecordFormat *format, const char *path);
void lines_free(LineReader *reader);

/* The text lasts until the next call. */
bool lines_next(LineReader *reader, Line *line, GError **error);

/* Puts the file before an error's cause, and the line unless its number is 0. Returns false. */
bool lines_blame(const char *path, int64_t number, GError **error);
