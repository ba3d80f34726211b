/* The plain values of a text file, from their text, by Hive's rules. */
#pragma once

#include "sql/query/function/java/time_formats.h"
#include "table/text/record.h"

typedef struct {
    Span bytes; /* of text or a BINARY, until the next value is read; otherwise missing */
    union {
        __int128 whole; /* also a boolean, a decimal's units, days or microseconds */
        double real;
    };
} Value;

typedef struct {
    Record record;
    const TimeFormats *times;
    GString *made; /* for bytes that the line does not hold as they are */
} ValueReader;

/* False for NULL, or with the record's error. */
bool values_read(const ValueReader *reader, const RecordColumn *column, Written written,
                 Value *value);
