/* Lines as Hive's OpenCSVSerde writes them: each value in quotes, and nothing for NULL. */
#include "base/error.h"
#include "exec/worker/write/format/line.h"

/*
 * With no escapeChar of its own, Hive doubles a quote, but reads a backslash as an escape. So a
 * table gets that doubled too.
 */
static bool append_quoted(TextLine *line, const Cells *cells, idx_t row, GError **error)
{
    const Marks *marks = line->marks;
    bool is_table = !line->design->is_directory;
    bool is_own = line->dialect.has_own_escape;
    Span value = line_value(line, cells, row);
    const char *end = span_end(value);
    line_append_mark(line, &marks->quote);
    for (const char *at = value.at; at < end; at++) {
        if (is_table && line_is_ended_by(line, *at))
            return cells_refuse(cells, row, "in OpenCSV, Hive would end the row at its line break",
                                error);
        if (is_table && *at == '\\' && mark_is_byte(&marks->escape, '"'))
            return cells_refuse(cells, row, "with this escapeChar, Hive would drop its backslash",
                                error);
        if (mark_is_at(&marks->quote, at, end))
            line_append_mark(line, is_own ? &marks->escape : &marks->quote);
        else if ((is_table || is_own) && mark_is_at(&marks->escape, at, end))
            line_append_mark(line, &marks->escape);
        g_string_append_c(line->text, *at);
    }
    line_append_mark(line, &marks->quote);
    return true;
}

static bool check_null(const TextLine *line, const Cells *cells, idx_t row, GError **error)
{
    if (line->design->is_directory || !line->dialect.is_strict ||
        !(datatype_is_text(cells->type) || cells->type.kind == TYPE_BINARY))
        return true;
    cells_refuse(cells, row, "OpenCSV would read it as ''", error);
    return error_hint(error, "Use coalesce, or set '" STRICT_PROPERTY "'='false' to let it.");
}

bool csv_append_row(TextLine *line, idx_t row, GError **error)
{
    const FileDesign *design = line->design;
    bool has_value = false;
    for (guint i = 0; i < design->columns; i++) {
        const Cells *cells = &design->row->members[i];
        if (i)
            line_append_mark(line, line->marks->separators);
        has_value |= !cells_is_null(cells, row);
        if (!(cells_is_null(cells, row) ? check_null(line, cells, row, error)
                                        : append_quoted(line, cells, row, error)))
            return false;
    }
    /* A line of separators alone would be skipped. */
    for (int quotes = has_value || design->is_directory ? 0 : 2; quotes; quotes--)
        line_append_mark(line, &line->marks->quote);
    return true;
}
