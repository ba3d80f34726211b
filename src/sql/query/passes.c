#include "sql/query/passes.h"

#include "sql/query/bind/bounds.h"
#include "sql/query/print/filter.h"
#include "sql/query/print/query.h"
#include "sql/query/rewrite/barrier.h"
#include "sql/query/rewrite/latest.h"
#include "sql/query/rewrite/pushdown.h"

static void add_barriers(Printer *printer, const GPtrArray *barriers, Translation *result)
{
    for (guint i = 0; i < barriers->len; i++) {
        const QueryNode *barrier = barriers->pdata[i];
        const Table *view = barrier->barrier.view->view.table;
        barriers_add(result->barriers,
                     build_text(printer->build, "%s.%s", view->database, view->name),
                     print_trial(printer, barrier));
    }
}

static void add_filters(Printer *printer, const GPtrArray *pushdowns, Translation *result)
{
    for (guint i = 0; i < pushdowns->len; i++) {
        const Pushdown *pushdown = pushdowns->pdata[i];
        print_filter(printer, pushdown, ((Scan *)result->scans->pdata[pushdown->scan])->filters);
    }
}

bool passes_run(Binder *binder, QueryNode *root, const char *source)
{
    Build *build = &binder->build;
    Translation *result = binder->result;

    result->used_now = build->used_now;

    g_autofree Latest *latest = latest_find(root, result->scans->len);
    for (guint i = 0; i < result->scans->len; i++)
        ((Scan *)result->scans->pdata[i])->latest = latest[i];
    barriers_after_limits(build, root);
    g_autoptr(GPtrArray) barriers =
        binder->translator->guards_views ? barriers_around_views(build, root) : g_ptr_array_new();
    g_autoptr(GPtrArray) pushdowns = pushdown_find(root);

    g_auto(Printer) printer;
    bounds_init_printer(binder, &printer);
    g_autofree char *earlier = result->sql;
    result->sql = g_strconcat(earlier ? earlier : "", earlier ? PASSES_SEPARATOR : "",
                              print_query(&printer, root), NULL);
    add_barriers(&printer, barriers, result);
    add_filters(&printer, pushdowns, result);
    return bounds_check_printer(binder, &printer, source);
}
