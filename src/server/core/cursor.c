#include "server/core/cursor.h"

#include "base/error.h"
#include "base/pace.h"

/* In a batch up to this size, rows are taken to be alike. A larger one may have a single huge row.
 */
#define EVEN_BATCH_BYTES 262144

struct Cursor {
    GQueue batches;      /* packed */
    BatchReader *reader; /* of the first, or NULL */
    guint rows_read;     /* likewise */
};

Cursor *cursor_new(void)
{
    return g_new0(Cursor, 1);
}

void cursor_free(Cursor *cursor)
{
    g_clear_pointer(&cursor->reader, batch_reader_free);
    g_queue_clear_full(&cursor->batches, (GDestroyNotify)g_bytes_unref);
    g_free(cursor);
}

static GList *take_batch(Cursor *cursor, Spool *spool, GError **error)
{
    GBytes *packed = spool_pop(spool, error);
    if (!packed)
        return NULL;
    g_queue_push_tail(&cursor->batches, packed);
    return cursor->batches.tail;
}

bool cursor_measure(Portion *portion, Spool *spool, guint max_rows, size_t max_bytes,
                    GError **error)
{
    Cursor *cursor = portion->cursor;
    GError *fault = NULL;
    GList *link = cursor->batches.head;
    guint passed = cursor->rows_read;
    while (portion->rows < max_rows && (link || (link = take_batch(cursor, spool, &fault)))) {
        size_t size = g_bytes_get_size(link->data);
        guint all = batch_packed_rows(link->data);
        size_t row_bytes = size / MAX(all, 1) + 1;
        size_t fit = (max_bytes - MIN(portion->bytes, max_bytes)) / row_bytes;
        guint rows = MIN(all - passed, max_rows - portion->rows);
        rows = (guint)MIN(rows, portion->rows ? fit : MAX(fit, 1));
        portion->rows += rows;
        portion->bytes += rows * row_bytes;
        portion->weight += rows && size > EVEN_BATCH_BYTES ? size : rows * row_bytes;
        if (passed + rows < all)
            break;
        link = link->next;
        passed = 0;
    }
    portion->has_more = link != NULL;
    if (fault)
        g_propagate_error(error, fault);
    return !fault;
}

bool cursor_read(Portion *portion, Batch *into, GError **error)
{
    Cursor *cursor = portion->cursor;
    portion->is_read = true;
    while (batch_rows(into) < portion->rows) {
        pace_point();
        guint had = batch_rows(into);
        if (!cursor->reader &&
            !(cursor->reader = batch_reader_new(g_queue_peek_head(&cursor->batches), into)))
            return error_set(error, ERR_INTERNAL, "The query's rows are damaged");
        bool has_more = batch_reader_take(cursor->reader, into, portion->rows - had);
        cursor->rows_read = has_more ? cursor->rows_read + batch_rows(into) - had : 0;
        if (!has_more) {
            g_clear_pointer(&cursor->reader, batch_reader_free);
            g_bytes_unref(g_queue_pop_head(&cursor->batches));
        }
    }
    return true;
}
