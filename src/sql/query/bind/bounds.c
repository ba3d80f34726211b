#include "sql/query/bind/bounds.h"

#include "base/units.h"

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

void bounds_init_printer(Binder *binder, Printer *printer)
{
    printer_init(printer, &binder->build);
    printer->marker = binder->result->marker;
    printer->written = binder->written;
    printer->max_bytes = max_expr_bytes(binder);
}

/* As for an error in binding: the innermost position, each view, and the user's position. */
static void trace(Binder *binder, const Place *place, const char *source)
{
    GError **error = binder->build.error;
    if (place->use != binder->view_use && place->piece)
        error_locate(error, place->source, place->piece->token.offset);
    for (; place->use && place->use != binder->view_use; place = place->use)
        binder_blame_view(binder, place->view);
    if (place->piece) {
        error_locate(error, source, place->piece->token.offset);
        binder->located = true;
    }
}

bool bounds_check_printer(Binder *binder, const Printer *printer, const char *source)
{
    Build *build = printer->build;
    if (printer->refused)
        error_set(build->error, ERR_UNSUPPORTED,
                  "%s is not supported on a random value of this type: select it in a subquery",
                  printer->refused->text);
    else if (build_check(build))
        return true;
    const Place *place = g_hash_table_lookup(printer->written, printer->culprit);
    if (place)
        trace(binder, place, source);
    return false;
}
