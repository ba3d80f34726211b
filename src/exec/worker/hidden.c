#include "exec/worker/hidden.h"

#include <string.h>

#include "base/error.h"
#include "sql/query/translate.h"
#include "table/format.h"
#include "table/table.h"

bool hidden_check_constants(Duck *duck, const ScanSpec *scan, GError **error)
{
    const GPtrArray *filters = scan->filters;
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < filters->len; i++) {
        const ScanFilter *filter = filters->pdata[i];
        const GPtrArray *values = filter->values;
        for (size_t j = 0; filter->passed_barrier && j < values->len; j++)
            g_string_append_printf(list, "hash(%s),", (const char *)values->pdata[j]);
    }
    g_autofree char *sql = g_strdup_printf("SELECT [%s]", list->str);
    return !list->len || duck_run(duck, sql, error);
}

/* A misspelt value fails only in a row that is kept, so a filter could ask about a hidden row. */
static bool is_text(const ScanSpec *scan)
{
    return scan->source == SCAN_FILES && formats[scan->table->format].is_text;
}

char *hidden_apply_filters(const ScanSpec *scan, char *relation)
{
    const GPtrArray *filters = scan->filters;
    g_autoptr(GString) condition = g_string_new(NULL);
    for (size_t i = 0; i < filters->len; i++) {
        const ScanFilter *filter = filters->pdata[i];
        if (filter->passed_barrier && !filter->partitions_only)
            g_string_append_printf(condition, "%s(%s)", condition->len ? " AND " : "", filter->sql);
    }
    if (!condition->len || is_text(scan))
        return relation;
    g_autofree char *all_rows = relation;
    return g_strdup_printf("SELECT * FROM (%s) WHERE %s", all_rows, condition->str);
}

static bool is_view(const Analysis *analysis, const char *name)
{
    for (guint i = 0; i < analysis->views->len; i++) {
        const FullName *view = analysis->views->pdata[i];
        g_autofree char *joined = g_strjoin(".", view->database, view->name, NULL);
        if (g_str_equal(joined, name))
            return true;
    }
    return false;
}

/* The engine's words for a lack of memory never reach a user. */
void hidden_withhold(const Analysis *analysis, const char *name, GError **error)
{
    ErrorCode code = error_code(*error);
    if (code == ERR_KILLED)
        return;
    g_clear_error(error);
    error_set(error, code, "The %s %s cannot be read: it fails on the data behind it.",
              is_view(analysis, name) ? "view" : "table", name);
    error_hint(error, "An administrator who runs this statement is told the cause.");
}

void hidden_screen(Duck *duck, const Analysis *analysis, const GPtrArray *relations, GError **error)
{
    for (guint i = 0; i < analysis->scans->len; i++) {
        const ScanSpec *scan = analysis->scans->pdata[i];
        const char *location = scan->table->location;
        if (scan->behind && location && strstr((*error)->message, location)) {
            hidden_withhold(analysis, scan->behind, error);
            return;
        }
    }
    for (guint i = 0; error_code(*error) != ERR_KILLED && i < analysis->barriers->len; i++) {
        const Barrier *barrier = analysis->barriers->pdata[i];
        g_autofree char *trial =
            translation_with_scans(barrier->trial, analysis->marker, relations);
        if (!duck_execute(duck, trial, NULL, NULL)) {
            hidden_withhold(analysis, barrier->view, error);
            return;
        }
    }
}
