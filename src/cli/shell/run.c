#include "cli/shell/run.h"

#include "cli/client/operation.h"
#include "cli/output/printer.h"
#include "cli/output/progress.h"
#include "cli/output/report.h"

/* The header waits for the first fetch, so a statement that fails there prints nothing. */
static bool print_rows(Operation *operation, const Style *style, guint64 *rows, GError **error)
{
    Printer *printer = NULL;
    bool sound = true;
    for (bool more = true; more;) {
        g_autoptr(Batch) batch = operation_fetch(operation, error);
        if (batch && !printer)
            printer = printer_new(operation_columns(operation), style);
        sound = batch && printer_add(printer, batch, error);
        more = sound && batch_rows(batch);
        if (more)
            *rows += batch_rows(batch);
    }
    return printer && printer_finish(printer, sound ? error : NULL) && sound;
}

static void report_count(bool has_result, guint64 rows, gint64 started)
{
    g_autofree char *count = rows ? g_strdup_printf("%" G_GUINT64_FORMAT, rows) : g_strdup("No");
    report("%s row%s %s (%.3f seconds)", count, rows == 1 ? "" : "s",
           has_result ? "selected" : "affected",
           (double)(g_get_monotonic_time() - started) / G_TIME_SPAN_SECOND);
}

bool run_statement(Session *session, const Options *options, const char *sql, GError **error)
{
    gint64 started = g_get_monotonic_time();
    Watcher watcher = {0};
    if (!options->silent)
        watcher = (Watcher){report_line, progress_is_possible() ? progress_show : NULL};
    Operation *operation = operation_run(session, sql, watcher, error);
    progress_erase();
    if (!operation)
        return false;
    guint64 rows = 0;
    bool has_result = operation_columns(operation) != NULL;
    bool succeeded = !has_result || print_rows(operation, &options->style, &rows, error);
    operation_free(operation);
    if (succeeded && !options->silent)
        report_count(has_result, rows, started);
    return succeeded;
}
