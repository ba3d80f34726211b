#include "cli/ops/ask.h"

#include "base/error.h"
#include "base/manner.h"
#include "base/text.h"
#include "cli/client/interrupt.h"
#include "cli/client/operation.h"
#include "cli/output/cells.h"
#include "cli/output/printer.h"
#include "cli/output/report.h"

typedef struct {
    RowHandler handler;
    void *state;
    GError **error;
    bool failed;
} Reader;

typedef struct {
    GPtrArray *rows;
    guint width;
} Collector;

bool ask_connect(Shell *shell, GError **error)
{
    if (shell->session)
        return true;
    /* The server's defaults for sessions must not change or cut short what our own queries give. */
    Target *target = shell->options->target;
    if (!target_assign(target, TARGET_HIVECONF, DIALECT_SETTING "=hive", error) ||
        !target_assign(target, TARGET_HIVECONF, "num_rows_produced_limit=0", error) ||
        !shell_connect(shell, NULL, error))
        return false;
    interrupt_install();
    return true;
}

static void read_row(void *state, const Cell *cells)
{
    Reader *reader = state;
    reader->failed = reader->failed || !reader->handler(reader->state, cells, reader->error);
}

bool ask_each(Shell *shell, const char *sql, guint width, RowHandler handler, void *state,
              GError **error)
{
    if (!ask_connect(shell, error))
        return false;
    Watcher watcher = {.on_notice = shell->options->silent ? NULL : report_line};
    g_autoptr(Operation) operation = operation_run(shell->session, sql, watcher, error);
    const GPtrArray *columns = operation ? operation_columns(operation) : NULL;
    if (!columns)
        return operation != NULL;
    if (columns->len < width)
        return error_set(error, ERR_PROTOCOL, "The server's result has too few columns");
    for (Reader reader = {handler, state, error, false}; !reader.failed;) {
        g_autoptr(Batch) batch = operation_fetch(operation, error);
        if (!batch || !batch_rows(batch))
            return batch != NULL;
        cells_by_row(columns, batch, "", read_row, &reader);
    }
    return false;
}

static bool collect_row(void *state, const Cell *cells, GError **error G_GNUC_UNUSED)
{
    Collector *collector = state;
    GStrv row = g_new0(char *, collector->width + 1);
    for (guint i = 0; i < collector->width; i++)
        row[i] = g_strndup(cells[i].bytes, cells[i].length);
    g_ptr_array_add(collector->rows, row);
    return true;
}

GPtrArray *ask_rows(Shell *shell, const char *sql, guint width, GError **error)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    Collector collector = {rows, width};
    return ask_each(shell, sql, width, collect_row, &collector, error) ? g_steal_pointer(&rows)
                                                                       : NULL;
}

static bool append_line(void *lines, const Cell *cells, GError **error G_GNUC_UNUSED)
{
    g_string_append_c(g_string_append_len(lines, cells->bytes, (gssize)cells->length), '\n');
    return true;
}

GString *ask_lines(Shell *shell, const char *sql, GError **error)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    return ask_each(shell, sql, 1, append_line, lines, error) ? g_steal_pointer(&lines) : NULL;
}

bool ask_and_print(Shell *shell, const char *sql, GError **error)
{
    g_autoptr(GString) lines = ask_lines(shell, sql, error);
    return lines && printer_write(lines, error);
}

char *ask_quote_name(const char *name)
{
    GString *quoted = g_string_new(NULL);
    text_append_quoted(quoted, name, '`');
    return g_string_free(quoted, FALSE);
}

char *ask_quote_string(const char *text)
{
    GString *quoted = g_string_new("'");
    for (; *text; text++) {
        if (*text == '\\' || *text == '\'')
            g_string_append_c(quoted, '\\');
        g_string_append_c(quoted, *text);
    }
    return g_string_free(g_string_append_c(quoted, '\''), FALSE);
}
