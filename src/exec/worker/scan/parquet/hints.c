#include "exec/worker/scan/parquet/hints.h"

#include "table/filter.h"

/* A value of the stored type that no matching row lies beyond. Rounding keeps the order. */
static char *bound_of(const RawColumn *raw, const GPtrArray *values, bool is_upper)
{
    g_autoptr(GString) extreme = g_string_new(is_upper ? "greatest(" : "least(");
    for (size_t i = 0; i < values->len; i++)
        g_string_append_printf(extreme, "%s%s", i ? ", " : "", (const char *)values->pdata[i]);
    g_string_append_c(extreme, ')');
    if (raw->number_type)
        return g_strdup_printf("TRY_CAST(%s AS %s)", extreme->str, raw->number_type);
    return g_strdup_printf("TRY(%s(CAST(%s AS TIMESTAMP) %c INTERVAL 1 %s))",
                           raw->is_nanos ? "epoch_ns" : "", extreme->str, is_upper ? '+' : '-',
                           raw->is_zoned ? "DAY" : "MICROSECOND");
}

/* A constant that the stored type cannot hold excludes nothing. */
static void append_bound(GString *sql, const RawColumn *raw, const GPtrArray *values, bool is_upper)
{
    g_autofree char *bound = bound_of(raw, values, is_upper);
    g_string_append_printf(sql, " AND (%s IS NULL OR %s %c= %s)", bound, raw->source,
                           is_upper ? '<' : '>', bound);
}

static void append_range(GString *sql, const RawColumn *raw, const char *op,
                         const GPtrArray *values)
{
    if (!values->len || g_str_equal(op, "<>"))
        return;
    if (*op != '<')
        append_bound(sql, raw, values, false);
    if (*op != '>')
        append_bound(sql, raw, values, true);
}

static void append_hint(GString *sql, const RawColumn *raw, const char *op, const GPtrArray *values)
{
    if (raw->number_type || raw->is_nanos || raw->is_zoned)
        append_range(sql, raw, op, values);
    else if (raw->is_cut && g_str_equal(op, "="))
        g_string_append_printf(sql, " AND prefix(%s, rtrim(%s))", raw->source,
                               (const char *)values->pdata[0]);
}

void hints_append(GString *sql, const Projection *projection, const GPtrArray *columns,
                  const GPtrArray *filters)
{
    for (size_t i = 0; i < filters->len; i++) {
        const ScanFilter *filter = filters->pdata[i];
        if (filter->partitions_only || !filter->op)
            continue;
        const char *name = filter->columns->pdata[0];
        for (guint j = 0; j < projection->sources->len; j++)
            if (g_str_equal(((Column *)columns->pdata[j])->name, name))
                append_hint(sql, &g_array_index(projection->sources, RawColumn, j), filter->op,
                            filter->values);
    }
}
