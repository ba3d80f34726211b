#include "exec/worker/scan/parquet/hints.h"

#include "base/json.h"

/* A value of the stored type that no matching row lies beyond. Rounding keeps the order. */
static char *bound_of(const RawColumn *raw, const json_t *values, bool is_upper)
{
    g_autoptr(GString) extreme = g_string_new(is_upper ? "greatest(" : "least(");
    for (size_t i = 0; i < json_array_size(values); i++)
        g_string_append_printf(extreme, "%s%s", i ? ", " : "",
                               json_string_value(json_array_get(values, i)));
    g_string_append_c(extreme, ')');
    if (raw->number_type)
        return g_strdup_printf("TRY_CAST(%s AS %s)", extreme->str, raw->number_type);
    return g_strdup_printf("TRY(%s(CAST(%s AS TIMESTAMP) %c INTERVAL 1 %s))",
                           raw->is_nanos ? "epoch_ns" : "", extreme->str, is_upper ? '+' : '-',
                           raw->is_zoned ? "DAY" : "MICROSECOND");
}

/* A constant that the stored type cannot hold excludes nothing. */
static void append_bound(GString *sql, const RawColumn *raw, const json_t *values, bool is_upper)
{
    g_autofree char *bound = bound_of(raw, values, is_upper);
    g_string_append_printf(sql, " AND (%s IS NULL OR %s %c= %s)", bound, raw->source,
                           is_upper ? '<' : '>', bound);
}

static void append_range(GString *sql, const RawColumn *raw, const char *op, const json_t *values)
{
    if (!json_array_size(values) || g_str_equal(op, "<>"))
        return;
    if (*op != '<')
        append_bound(sql, raw, values, false);
    if (*op != '>')
        append_bound(sql, raw, values, true);
}

static void append_hint(GString *sql, const RawColumn *raw, const char *op, const json_t *values)
{
    if (raw->number_type || raw->is_nanos || raw->is_zoned)
        append_range(sql, raw, op, values);
    else if (raw->is_cut && g_str_equal(op, "="))
        g_string_append_printf(sql, " AND prefix(%s, rtrim(%s))", raw->source,
                               json_string_value(json_array_get(values, 0)));
}

void hints_append(GString *sql, const Projection *projection, const GPtrArray *columns,
                  const json_t *filters)
{
    for (size_t i = 0; i < json_array_size(filters); i++) {
        const json_t *filter = json_array_get(filters, i);
        if (json_flag_of(filter, "partitions_only"))
            continue;
        const char *op = json_text_of(filter, "op");
        const char *name = json_string_value(json_array_get(json_object_get(filter, "columns"), 0));
        for (guint j = 0; op && j < projection->raw->len; j++)
            if (g_str_equal(((Column *)columns->pdata[j])->name, name))
                append_hint(sql, &g_array_index(projection->raw, RawColumn, j), op,
                            json_object_get(filter, "values"));
    }
}
