/* The values of a column in the chunk of rows that is being written, with Hive's types. */
#pragma once

#include "base/column.h"
#include "exec/worker/runtime/duck.h"
#include "table/text/span.h"

typedef struct Cells {
    const char *name;   /* of the column or the field */
    const char *column; /* that it is, or lies in */
    DataType type;
    void *values;
    uint64_t *validity;
    guint count;
    struct Cells *members; /* as datatype_members gives them */
    GPtrArray *declared;   /* which holds their names and types */
} Cells;

/* A struct of those columns, which it borrows. */
Cells *cells_new(const GPtrArray *columns);
void cells_free(Cells *row);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cells, cells_free)

/* The chunk's vectors have the columns' engine_type. */
void cells_show(Cells *row, duckdb_data_chunk chunk);

static inline bool cells_is_null(const Cells *cells, idx_t row)
{
    return cells->validity && !(cells->validity[row / 64] >> (row % 64) & 1);
}

/* Of a boolean, an integer, a date or a timestamp. */
int64_t cells_integer(const Cells *cells, idx_t row);
__int128 cells_units(const Cells *cells, idx_t row);
double cells_real(const Cells *cells, idx_t row);

/* A CHAR has no padding here. */
Span cells_bytes(const Cells *cells, idx_t row);

/* The rows of its members that an array or a map has. */
static inline duckdb_list_entry cells_entries(const Cells *cells, idx_t row)
{
    return ((duckdb_list_entry *)cells->values)[row];
}

/* A value that is not nested, as Hive writes it in a file: a CHAR padded, a BINARY in Base64. */
void cells_append_text(GString *out, const Cells *cells, idx_t row);

/* Says that a value cannot be written, as it has, or is, `what`. Returns false. */
bool cells_refuse(const Cells *cells, idx_t row, const char *what, GError **error);

/* Hive's readers and others disagree on the days before the Gregorian calendar. */
bool cells_check_calendar(const Cells *cells, idx_t row, GError **error);
