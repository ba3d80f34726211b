#include "sql/query/print/filter.h"

#include <string.h>

#include "sql/query/print/expr.h"
#include "table/filter.h"

#define MAX_FILTER_BYTES 262144

static char *print_bound(Printer *printer, const Expr *measure, const char *op, const Expr *bound)
{
    return bound ? g_strjoin(op, print_expr(printer, measure), print_expr(printer, bound), NULL)
                 : NULL;
}

static void print_trend(Printer *printer, Trend trend, ScanFilter *filter)
{
    char *high_enough = print_bound(printer, trend.measure, " >= ", trend.least);
    char *low_enough = print_bound(printer, trend.measure, " <= ", trend.most);
    filter->rising = trend.falls ? low_enough : high_enough;
    filter->falling = trend.falls ? high_enough : low_enough;
}

void print_filter(Printer *whole, const Pushdown *pushdown, GPtrArray *filters)
{
    /* This also holds it to the bounds of the whole, which may not have printed it. */
    size_t length = strlen(print_expr(whole, pushdown->condition));
    if (!whole->build->bytes_left ||
        (pushdown->copies > 1 && length * pushdown->copies > MAX_FILTER_BYTES))
        return;
    g_auto(Build) build = {0};
    build_init(&build, whole->build->facts, SIZE_MAX, NULL);
    g_auto(Printer) printer;
    printer_init(&printer, &build);
    for (guint i = 0; i < pushdown->columns->len; i++)
        g_hash_table_insert(printer.texts, pushdown->columns->pdata[i],
                            (char *)print_quoted(&build, pushdown->names->pdata[i], '"'));
    const char *sql = print_expr(&printer, pushdown->condition);
    /* Should it fail after all, the row stays, and meets it again only if the view shows it. */
    if (pushdown->passed_barrier && !pushdown->test.op)
        sql = build_text(&build, "coalesce(TRY(%s IS TRUE), true)", sql);

    ScanFilter *filter = scan_filters_add(filters, sql);
    filter->passed_barrier = pushdown->passed_barrier;
    filter->partitions_only = pushdown->partitions_only;
    filter->op = g_strdup(pushdown->test.op);
    print_trend(&printer, pushdown->trend, filter);
    for (guint i = 0; i < pushdown->names->len; i++)
        if (!g_ptr_array_find_with_equal_func(filter->columns, pushdown->names->pdata[i],
                                              g_str_equal, NULL))
            g_ptr_array_add(filter->columns, g_strdup(pushdown->names->pdata[i]));
    for (size_t i = 0; i < pushdown->test.values.count; i++)
        g_ptr_array_add(filter->values,
                        g_strdup(print_expr(&printer, pushdown->test.values.at[i])));
    if (exprs_are_plain(pushdown->test.values))
        for (size_t i = 0; i < pushdown->test.values.count; i++)
            g_ptr_array_add(filter->texts, g_strdup(pushdown->test.values.at[i]->literal));
}
