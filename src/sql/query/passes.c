#include "sql/query/passes.h"

#include "base/units.h"
#include "sql/query/print/filter.h"
#include "sql/query/print/query.h"
#include "sql/query/rewrite/fence.h"
#include "sql/query/rewrite/pushdown.h"

#define FREE_SQL_BYTES (MIB / 2)
#define SQL_BYTES_PER_BYTE 100
/* A star, or a table's name, writes out every column. */
#define SQL_BYTES_PER_COLUMN 512

/* No expression may print far larger than all that was written. */
static size_t max_expr_bytes(const Binder *binder)
{
    size_t limit = FREE_SQL_BYTES + SQL_BYTES_PER_BYTE * binder->written_bytes;
    for (guint i = 0; i < binder->result->scans->len; i++) {
        const Scan *scan = binder->result->scans->pdata[i];
        limit += (size_t)SQL_BYTES_PER_COLUMN * scan->table->columns->len;
    }
    return limit;
}

static void add_barriers(Printer *printer, const GPtrArray *fences, Translation *result)
{
    for (guint i = 0; i < fences->len; i++) {
        const QueryNode *fence = fences->pdata[i];
        const Table *view = fence->fence.view->view.table;
        barriers_add(result->barriers,
                     build_text(printer->build, "%s.%s", view->database, view->name),
                     print_trial(printer, fence));
    }
}

static void add_filters(Printer *printer, const GPtrArray *pushdowns, Translation *result)
{
    for (guint i = 0; i < pushdowns->len && printer->build->bytes_left; i++) {
        const Pushdown *pushdown = pushdowns->pdata[i];
        print_filter(printer, pushdown, ((Scan *)result->scans->pdata[pushdown->scan])->filters);
    }
}

static bool check_printer(const Printer *printer, const char *source)
{
    Build *build = printer->build;
    if (printer->refused)
        error_set(build->error, ERR_UNSUPPORTED,
                  "%s is not supported on a random value of this type: select it in a subquery",
                  printer->refused->text);
    else if (build_check(build))
        return true;
    size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(printer->written, printer->culprit));
    return place && error_locate(build->error, source, place - 1);
}

bool passes_run(Binder *binder, QueryNode *root, const char *source)
{
    Build *build = &binder->build;
    Translation *result = binder->result;

    result->used_now = build->used_now;
    if (!root) {
        result->sql = g_strdup("");
        return build_check(build);
    }

    fence_limits(build, root);
    g_autoptr(GPtrArray) fences =
        binder->translator->guards_views ? fence_views(build, root) : g_ptr_array_new();
    g_autoptr(GPtrArray) pushdowns = pushdown_find(root);

    g_auto(Printer) printer;
    printer_init(&printer, build);
    printer.marker = result->marker;
    printer.written = binder->written;
    printer.max_bytes = max_expr_bytes(binder);
    result->sql = g_strdup(print_query(&printer, root));
    add_barriers(&printer, fences, result);
    add_filters(&printer, pushdowns, result);
    return check_printer(&printer, source);
}
