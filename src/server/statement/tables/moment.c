#include "server/statement/tables/moment.h"

#include <string.h>

#include "base/error.h"
#include "server/statement/tables/findings.h"
#include "sql/token.h"

#define MOMENTS G_N_ELEMENTS(((Statement *)NULL)->moments)

/* NULL unless the expression is one quoted string. */
static char *quoted_value(const char *expression)
{
    g_autoptr(Lexer) lexer = lexer_new(expression);
    Token token = lexer_next(lexer);
    if (token.kind != TOKEN_STRING || lexer_next(lexer).kind != TOKEN_END)
        return NULL;
    GString *value = g_string_new(NULL);
    token_append_string(token, value);
    return g_string_free(value, FALSE);
}

void moment_ask(Task *task, Errand *errand)
{
    const char *const *moments = task->statement->moments;
    g_autoptr(GString) sql = g_string_new(NULL);
    for (size_t i = 0; i < MOMENTS && moments[i]; i++) {
        g_autofree char *quoted = quoted_value(moments[i]);
        if (!quoted)
            g_string_append_printf(sql, "%s CAST((%s) AS STRING)", sql->len ? "," : "SELECT",
                                   moments[i]);
    }
    errand->in_time_travel = true;
    errand->query = sql->len ? g_strdup(sql->str) : NULL;
}

static char *fetched_value(const BatchColumn *column)
{
    return batch_is_null(column, 0) ? g_strdup("NULL") : batch_first_text(column);
}

/*
 * CAST would ignore a zone, and take a mistyped hour for midnight. Snapshots could be lost by that.
 * A time that the clocks skipped, as an hour before now() may be, is read on the new clock.
 */
static bool read_time(const Zone *zone, const char *text, int64_t *time_ms, GError **error)
{
    int64_t local = 0;
    const Zone *stated = NULL;
    if (!zone_parse_stated(text, strlen(text), &local, &stated)) {
        error_set(error, ERR_INVALID, "Invalid time '%s'", text);
        return error_hint(error,
                          "Write '2024-01-31 12:00:00' for a time in %s, or add a zone "
                          "such as +02:00.",
                          zone_name(zone));
    }
    zone = stated ? stated : zone;
    int64_t instant = zone_to_instant(zone, local);
    int64_t skipped = zone_to_local(zone, instant) - local;
    *time_ms = (instant - skipped) / G_TIME_SPAN_MILLISECOND;
    return true;
}

bool moment_take(Task *task, GError **error)
{
    const Statement *statement = task->statement;
    guint fetched = 0;
    for (size_t i = 0; i < MOMENTS && statement->moments[i]; i++) {
        g_autofree char *text = quoted_value(statement->moments[i]);
        if (!text && batch_rows(task->fetched) != 1)
            return error_set(error, ERR_INVALID, "%s is not one time", statement->moments[i]);
        if (!text)
            text = fetched_value(&task->fetched->columns[fetched++]);
        if (!read_time(task->zone, text, &findings_of(task)->moments_ms[i], error))
            return false;
    }
    return true;
}
