#include "exec/worker/hidden.h"

#include <string.h>

#include "base/error.h"
#include "base/json.h"
#include "sql/query/translate.h"
#include "table/table.h"

bool hidden_check_constants(Duck *duck, const json_t *scan, GError **error)
{
    const json_t *filters = json_object_get(scan, "filters");
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(filters); i++) {
        const json_t *filter = json_array_get(filters, i);
        const json_t *values = json_object_get(filter, "values");
        for (size_t j = 0; json_flag_of(filter, "passed_barrier") && j < json_array_size(values);
             j++)
            g_string_append_printf(list, "hash(%s),", json_string_value(json_array_get(values, j)));
    }
    g_autofree char *sql = g_strdup_printf("SELECT [%s]", list->str);
    return !list->len || duck_run(duck, sql, error);
}

/* A misspelt value fails only in a row that is kept, so a filter could ask about a hidden row. */
static bool is_text(const json_t *scan)
{
    TableFormat format = (TableFormat)json_integer_of(scan, "format");
    return json_text_of(scan, "location") &&
           (format == FORMAT_TEXT || format == FORMAT_CSV || format == FORMAT_JSON);
}

char *hidden_apply_filters(const json_t *scan, char *relation)
{
    const json_t *filters = json_object_get(scan, "filters");
    g_autoptr(GString) condition = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(filters); i++) {
        const json_t *filter = json_array_get(filters, i);
        if (json_flag_of(filter, "passed_barrier") && !json_flag_of(filter, "partitions_only"))
            g_string_append_printf(condition, "%s(%s)", condition->len ? " AND " : "",
                                   json_text_of(filter, "sql"));
    }
    if (!condition->len || is_text(scan))
        return relation;
    g_autofree char *all_rows = relation;
    return g_strdup_printf("SELECT * FROM (%s) WHERE %s", all_rows, condition->str);
}

/* The engine's words for a lack of memory never reach a user. */
void hidden_withhold(const char *view, GError **error)
{
    ErrorCode code = error_code(*error);
    if (code == ERR_KILLED)
        return;
    g_clear_error(error);
    error_set(error, code, "The view %s cannot be read: it fails on the data behind it.", view);
    error_hint(error, "An administrator who runs this statement is told the cause.");
}

void hidden_screen(Duck *duck, const json_t *request, const GPtrArray *relations, GError **error)
{
    const json_t *scans = json_object_get(request, "tables");
    for (size_t i = 0; i < json_array_size(scans); i++) {
        const json_t *scan = json_array_get(scans, i);
        const char *location = json_text_of(scan, "location");
        if (json_text_of(scan, "behind") && location && strstr((*error)->message, location)) {
            hidden_withhold(json_text_of(scan, "behind"), error);
            return;
        }
    }
    const json_t *barriers = json_object_get(request, "barriers");
    for (size_t i = 0; error_code(*error) != ERR_KILLED && i < json_array_size(barriers); i++) {
        const json_t *barrier = json_array_get(barriers, i);
        g_autofree char *trial = translation_bind(json_text_of(barrier, "trial"),
                                                  json_text_of(request, "marker"), relations);
        if (!duck_execute(duck, trial, NULL, NULL)) {
            hidden_withhold(json_text_of(barrier, "view"), error);
            return;
        }
    }
}
