/*
 * The rows of SYS views on their way from the server to an engine. The engine opens a scan, and
 * then asks for one excerpt after another. Both ends are one build on one machine.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/column.h"
#include "table/filter.h"

/* A bit for each column of a view, by its position. */
typedef uint64_t ColumnSet;
#define COLUMN_BIT(position) ((ColumnSet)1 << (position))
#define ALL_COLUMNS UINT64_MAX
#define MAX_SYSTEM_COLUMNS 64

/* Where a scan goes on. It starts as zeros, and the server gives each next one. */
typedef struct {
    bool has_begun;
    uint32_t part;
    int64_t key;
    int64_t row;
} Bookmark;

/* Each is repeated until an answer `is_last`. */
typedef enum {
    ASK_TO_OPEN, /* again, to change the sieve */
    ASK_FOR_ROWS,
    ASK_FOR_LATEST, /* the last `next.key` is an instant from which on there are so many rows */
} ExcerptPurpose;

typedef struct {
    ExcerptPurpose purpose;
    uint32_t scan; /* an index into the analysis's scans */
    ColumnSet columns;
    Latest latest;
    Bookmark from;
    uint32_t length; /* of the sieve that follows one that opens */
} ExcerptRequest;

typedef struct {
    bool failed; /* the message follows in place of data */
    bool is_last;
    ColumnSet columns; /* each row has a datum for these, which may be more than were asked for */
    uint32_t rows;
    uint32_t length; /* of the data */
    Bookmark next;
    int64_t estimate; /* of all the rows, for a scan that is opened */
} ExcerptHead;

typedef struct {
    ExcerptHead head;
    GString *data;
} Excerpt;

/* With these it takes a millisecond or two to make, however few rows it keeps. */
#define EXCERPT_MAX_ROWS_SEEN 4096
#define EXCERPT_MAX_BYTES 262144

Excerpt *excerpt_new(void);
void excerpt_free(Excerpt *excerpt);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Excerpt, excerpt_free)

/* A TIMESTAMP is an integer: an instant. */
typedef enum { DATUM_NULL, DATUM_INTEGER, DATUM_REAL, DATUM_TEXT } DatumKind;

typedef struct {
    DatumKind kind;
    union {
        int64_t integer;
        double real;
        size_t length; /* of the text, which is borrowed and also ends in a NUL */
    };
    const char *text;
} Datum;

/* How the column's values travel, other than NULL. */
DatumKind datum_kind_of(const Column *column);

Datum datum_of_integer(int64_t value);
Datum datum_of_text(const char *text); /* which may be NULL */

void datum_write(GString *data, Datum datum);

/* Advances *at. False if no whole datum lies before `end`. */
bool datum_read(const char **at, const char *end, Datum *datum);
