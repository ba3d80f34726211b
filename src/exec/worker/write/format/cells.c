#include "exec/worker/write/format/cells.h"

#include "base/calendar.h"
#include "base/decimal.h"
#include "base/error.h"
#include "base/julian.h"
#include "base/number.h"
#include "base/text.h"

#define MAX_SHOWN_BYTES 60

static void add_members(Cells *cells, const GPtrArray *columns, guint count)
{
    cells->count = count;
    cells->members = g_new0(Cells, count);
    for (guint i = 0; i < count; i++) {
        const Column *column = columns->pdata[i];
        Cells *member = &cells->members[i];
        *member = (Cells){.name = column->name,
                          .column = cells->column ? cells->column : column->name,
                          .type = column->type,
                          .declared = datatype_members(column->type)};
        add_members(member, member->declared, member->declared->len);
    }
}

Cells *cells_new(const GPtrArray *columns)
{
    Cells *row = g_new0(Cells, 1);
    row->type.kind = TYPE_STRUCT;
    add_members(row, columns, columns->len);
    return row;
}

static void clear(Cells *cells)
{
    for (guint i = 0; i < cells->count; i++)
        clear(&cells->members[i]);
    g_free(cells->members);
    g_clear_pointer(&cells->declared, g_ptr_array_unref);
}

void cells_free(Cells *row)
{
    clear(row);
    g_free(row);
}

static void show(Cells *cells, duckdb_vector vector)
{
    TypeKind kind = cells->type.kind;
    cells->values = duckdb_vector_get_data(vector);
    cells->validity = duckdb_vector_get_validity(vector);
    duckdb_vector inner =
        kind == TYPE_ARRAY || kind == TYPE_MAP ? duckdb_list_vector_get_child(vector) : vector;
    for (guint i = 0; i < cells->count; i++)
        show(&cells->members[i],
             kind == TYPE_ARRAY ? inner : duckdb_struct_vector_get_child(inner, i));
}

void cells_show(Cells *row, duckdb_data_chunk chunk)
{
    for (guint i = 0; i < row->count; i++)
        show(&row->members[i], duckdb_data_chunk_get_vector(chunk, i));
}

int64_t cells_integer(const Cells *cells, idx_t row)
{
    switch (cells->type.kind) {
    case TYPE_BOOLEAN:
    case TYPE_TINYINT:
        return ((int8_t *)cells->values)[row];
    case TYPE_SMALLINT:
        return ((int16_t *)cells->values)[row];
    case TYPE_INT:
    case TYPE_DATE:
        return ((int32_t *)cells->values)[row];
    default:
        return ((int64_t *)cells->values)[row];
    }
}

/* The engine keeps a decimal in the narrowest integer that holds its digits. */
__int128 cells_units(const Cells *cells, idx_t row)
{
    int digits = cells->type.precision;
    if (digits <= 9)
        return digits <= 4 ? ((int16_t *)cells->values)[row] : ((int32_t *)cells->values)[row];
    if (digits <= 18)
        return ((int64_t *)cells->values)[row];
    duckdb_hugeint wide = ((duckdb_hugeint *)cells->values)[row];
    return wide.upper * ((__int128)1 << 64) + wide.lower;
}

double cells_real(const Cells *cells, idx_t row)
{
    return cells->type.kind == TYPE_FLOAT ? ((float *)cells->values)[row]
                                          : ((double *)cells->values)[row];
}

Span cells_bytes(const Cells *cells, idx_t row)
{
    duckdb_string_t *string = (duckdb_string_t *)cells->values + row;
    size_t length = string->value.inlined.length;
    bool is_inlined = length <= sizeof string->value.inlined.inlined;
    return (Span){is_inlined ? string->value.inlined.inlined : string->value.pointer.ptr, length};
}

static void append_padded(GString *out, Span text, int width)
{
    span_append(out, text);
    for (size_t i = 0; i < text.length; i++)
        width -= (text.at[i] & 0xC0) != 0x80;
    for (; width > 0; width--)
        g_string_append_c(out, ' ');
}

static void append_base64(GString *out, Span bytes)
{
    g_autofree char *text = g_base64_encode((const guchar *)bytes.at, bytes.length);
    g_string_append(out, text);
}

void cells_append_text(GString *out, const Cells *cells, idx_t row)
{
    DataType type = cells->type;
    if (datatype_is_text(type))
        append_padded(out, cells_bytes(cells, row), type.kind == TYPE_CHAR ? type.precision : 0);
    else if (datatype_is_integer(type))
        decimal_append(out, (Decimal){cells_integer(cells, row), 0});
    else if (datatype_is_real(type))
        number_append_real(out, cells_real(cells, row), type.kind == TYPE_FLOAT);
    else if (type.kind == TYPE_DECIMAL)
        decimal_append(out, (Decimal){cells_units(cells, row), type.scale});
    else if (type.kind == TYPE_DATE)
        calendar_append_date(out, (int32_t)cells_integer(cells, row));
    else if (type.kind == TYPE_TIMESTAMP)
        calendar_append_timestamp(out, cells_integer(cells, row));
    else if (type.kind == TYPE_BOOLEAN)
        g_string_append(out, cells_integer(cells, row) ? "true" : "false");
    else
        append_base64(out, cells_bytes(cells, row));
}

bool cells_refuse(const Cells *cells, idx_t row, const char *what, GError **error)
{
    if (cells_is_null(cells, row) || datatype_is_nested(cells->type))
        return error_set(error, ERR_DATA, "Cannot write %s in the column %s: %s",
                         cells_is_null(cells, row) ? "NULL" : "a value", cells->column, what);
    g_autoptr(GString) text = g_string_new(NULL);
    cells_append_text(text, cells, row);
    g_autofree char *printable = text_printable(text->str, (gssize)text->len);
    g_autofree char *shown = text_shorten(printable, MAX_SHOWN_BYTES);
    return error_set(error, ERR_DATA, "Cannot write '%s' in the column %s: %s", shown,
                     cells->column, what);
}

bool cells_check_calendar(const Cells *cells, idx_t row, GError **error)
{
    int64_t time = cells_integer(cells, row);
    if ((cells->type.kind == TYPE_DATE ? time : calendar_date_of(time)) >= FIRST_GREGORIAN_DAY)
        return true;
    cells_refuse(cells, row, "before 1582-10-15, Hive would read another day from this format",
                 error);
    return error_hint(error, "Text and Iceberg tables keep such times.");
}
