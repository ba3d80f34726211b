/* Lines as Hive's JsonSerDe writes them: an object with every column. */
#include <math.h>

#include "exec/worker/runtime/render.h"
#include "exec/worker/write/format/line.h"

static bool append_string(TextLine *line, const Cells *cells, idx_t row, GError **error)
{
    if (datatype_is_nested(cells->type))
        return cells_refuse(cells, row, "JSON has no nested keys", error);
    bool is_raw = cells->type.kind == TYPE_BINARY && line->dialect.binary_form == BINARY_RAW;
    Span text = is_raw ? cells_bytes(cells, row) : line_value(line, cells, row);
    if (is_raw && !span_is_utf8(text))
        return cells_refuse(cells, row, "as a rawstring, it must be UTF-8", error);
    render_quoted(line->text, text.at, text.length);
    return true;
}

static bool append_value(TextLine *line, const Cells *cells, idx_t row, GError **error);

static bool append_object(TextLine *line, const Cells *members, guint count, idx_t row,
                          GError **error)
{
    for (guint i = 0; i < count; i++) {
        g_string_append_c(line->text, i ? ',' : '{');
        render_quoted(line->text, members[i].name, strlen(members[i].name));
        g_string_append_c(line->text, ':');
        if (!append_value(line, &members[i], row, error))
            return false;
    }
    g_string_append_c(line->text, '}');
    return true;
}

static bool append_entries(TextLine *line, const Cells *cells, idx_t row, GError **error)
{
    duckdb_list_entry entries = cells_entries(cells, row);
    const char *brackets = cells->type.kind == TYPE_MAP ? "{}" : "[]";
    g_string_append_c(line->text, brackets[0]);
    for (idx_t i = 0; i < entries.length; i++) {
        g_string_append(line->text, i ? "," : "");
        if (cells->type.kind == TYPE_MAP) {
            if (!append_string(line, cells->members, entries.offset + i, error))
                return false;
            g_string_append_c(line->text, ':');
        }
        if (!append_value(line, &cells->members[cells->count - 1], entries.offset + i, error))
            return false;
    }
    g_string_append_c(line->text, brackets[1]);
    return true;
}

static bool append_value(TextLine *line, const Cells *cells, idx_t row, GError **error)
{
    DataType type = cells->type;
    if (cells_is_null(cells, row)) {
        g_string_append(line->text, "null");
        return true;
    }
    if (type.kind == TYPE_STRUCT)
        return append_object(line, cells->members, cells->count, row, error);
    if (datatype_is_nested(type))
        return append_entries(line, cells, row, error);
    if (!datatype_is_number(type) && type.kind != TYPE_BOOLEAN)
        return append_string(line, cells, row, error);
    if (datatype_is_real(type) && !isfinite(cells_real(cells, row)))
        return cells_refuse(cells, row, "JSON has no such number", error);
    cells_append_text(line->text, cells, row);
    return true;
}

bool json_append_row(TextLine *line, idx_t row, GError **error)
{
    return append_object(line, line->design->row->members, line->design->columns, row, error);
}
