#include "cli/output/separated.h"

#include <string.h>

typedef struct {
    const Style *style;
    GString *out;
    guint column_count;
    char separator;
} Separated;

/* A call, a link to a program or a sheet, or a cell such as $B$7; the exponent of 1.E5 is none. */
#define ACTIVE_PART "\\b[0-9]+[.][eE][0-9]+\\b(*SKIP)(*FAIL)|[(|!]|\\b[A-Za-z]{1,3}[$]?[0-9]+\\b"

/* Only what a spreadsheet would run, so that a phone number or a handle stays as it is. */
static bool is_formula(Cell cell)
{
    static GRegex *active_part;
    size_t start = 0;
    while (start < cell.length && (cell.bytes[start] == '\t' || cell.bytes[start] == '\r'))
        start++;
    if (start == cell.length || !cell.bytes[start] || !strchr("=+-@", cell.bytes[start]))
        return false;
    if (!active_part)
        active_part = g_regex_new(ACTIVE_PART, G_REGEX_RAW, 0, NULL);
    return cell.bytes[start] == '=' ||
           g_regex_match_full(active_part, cell.bytes, (gssize)cell.length, 0, 0, NULL, NULL);
}

static bool needs_quotes(const Separated *separated, Cell cell)
{
    for (size_t i = 0; i < cell.length; i++) {
        char c = cell.bytes[i];
        if (c == separated->separator || c == '"' || c == '\n' || c == '\r')
            return true;
    }
    /* Readers skip an empty line, and the row would be lost. */
    return !cell.length && separated->column_count == 1;
}

static void write_cell(const Separated *separated, Cell cell)
{
    GString *out = separated->out;
    bool quoted = needs_quotes(separated, cell);
    if (quoted)
        g_string_append_c(out, '"');
    if (separated->style->escape_formulas && is_formula(cell))
        g_string_append_c(out, '\'');
    for (size_t i = 0; i < cell.length; i++) {
        if (cell.bytes[i] == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, cell.bytes[i]);
    }
    if (quoted)
        g_string_append_c(out, '"');
}

static void separated_add_row(void *state, const Cell *cells)
{
    const Separated *separated = state;
    for (guint i = 0; i < separated->column_count; i++) {
        if (i)
            g_string_append_c(separated->out, separated->separator);
        write_cell(separated, cells[i]);
    }
    g_string_append_c(separated->out, '\n');
}

static void *separated_begin(const GPtrArray *columns, const Style *style, GString *out)
{
    Separated *separated = g_new(Separated, 1);
    *separated =
        (Separated){style, out, columns->len, style->format == &separated_tsv2 ? '\t' : ','};
    g_autofree Cell *names = g_new(Cell, columns->len);
    for (guint i = 0; i < columns->len; i++) {
        const char *name = ((const Column *)columns->pdata[i])->name;
        names[i] = (Cell){name, strlen(name), false};
    }
    if (style->show_header)
        separated_add_row(separated, names);
    return separated;
}

const Format separated_csv2 = {"csv2", separated_begin, separated_add_row, g_free};
const Format separated_tsv2 = {"tsv2", separated_begin, separated_add_row, g_free};
