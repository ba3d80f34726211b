#include "server/run/supplier.h"

#include "base/error.h"
#include "catalog/system.h"
#include "exec/supply.h"
#include "server/core/access.h"
#include "server/core/history.h"
#include "server/run/live.h"

/* So that a job that is slowed and never quite paused keeps no transaction for long. */
#define MAX_COPYING_US (2 * (int64_t)G_USEC_PER_SEC)
/* About what a JSON row of a live view takes for each column. */
#define LIVE_MEMBER_BYTES 100

/* A view, for all the scans of it. */
typedef struct {
    const Table *table;
    GAsyncQueue *capture; /* a live view's rows come by this */
    json_t *live_rows;
    GPtrArray *copy; /* of Excerpt; NULL for a live view or a log */
    int64_t rows;    /* in the copy; for a log, the mark of its end */
} View;

typedef struct {
    View *view; /* NULL for a table */
    bool is_open;
    LogScan *log;
} Scan;

typedef struct {
    const Task *task; /* this and the next are the loop's */
    GPtrArray *captures;

    JobReply *analyzed; /* which holds the tables */
    Viewer *viewer;
    char *state_dir;
    GPtrArray *views;
    GArray *scans;
    GAsyncQueue *history_written; /* NULL if it reads no log */

    Store *store; /* NULL until a stored view is opened */
    guint copied; /* how many of the views are done with */
    Rows *copying;
    int64_t copying_since; /* 0 unless the transaction is open */
    GError *failure;       /* of that */
    int64_t memory;
} Supplier;

static void view_free(void *data)
{
    View *view = data;
    g_clear_pointer(&view->capture, g_async_queue_unref);
    g_clear_pointer(&view->copy, g_ptr_array_unref);
    json_decref(view->live_rows);
    g_free(view);
}

static void scan_clear(void *scan)
{
    g_clear_pointer(&((Scan *)scan)->log, system_log_close);
}

static void supplier_free(void *data)
{
    Supplier *supplier = data;
    g_array_unref(supplier->scans);
    g_ptr_array_unref(supplier->views);
    g_clear_pointer(&supplier->store, store_close);
    g_clear_pointer(&supplier->history_written, g_async_queue_unref);
    g_clear_error(&supplier->failure);
    job_reply_unref(supplier->analyzed);
    viewer_free(supplier->viewer);
    g_free(supplier->state_dir);
    g_free(supplier);
}

static bool is_copying(const void *supplier)
{
    return ((const Supplier *)supplier)->copying_since != 0;
}

static void begin_copying(Supplier *supplier)
{
    if (supplier->history_written)
        g_async_queue_timeout_pop(supplier->history_written, HISTORY_PATIENCE_US);
    supplier->store = store_open_reader(supplier->state_dir, &supplier->failure);
    if (!supplier->store)
        return;
    store_begin(supplier->store);
    supplier->copying_since = g_get_monotonic_time();
}

/* True once the view is whole. */
static bool copy_excerpt(Supplier *supplier, View *view)
{
    Excerpt *excerpt = excerpt_new();
    system_view_copy(supplier->store, view->table, supplier->viewer, &supplier->copying, excerpt);
    g_ptr_array_add(view->copy, excerpt);
    view->rows += excerpt->head.rows;
    supplier->memory += (int64_t)excerpt->data->len;
    return excerpt->head.is_last;
}

/* At most one excerpt of each view. */
static void copy_some(Supplier *supplier)
{
    for (; supplier->copied < supplier->views->len; supplier->copied++) {
        View *view = supplier->views->pdata[supplier->copied];
        if (view->copy && !copy_excerpt(supplier, view))
            return;
        if (system_view_is_log(view->table))
            view->rows = system_log_end(supplier->store, view->table);
    }
    store_end(supplier->store, &supplier->failure);
    supplier->copying_since = 0;
}

static void copy_the_rest(void *supplier)
{
    while (is_copying(supplier))
        copy_some(supplier);
}

static bool refuse(GError **error)
{
    return error_set(error, ERR_INTERNAL, "The executor's request for SYS rows is unreadable");
}

static bool open_log(Supplier *supplier, Scan *scan, const GString *data, ExcerptHead *head,
                     GError **error)
{
    const View *view = scan->view;
    Sieve *sieve = sieve_read(data, view->table->columns);
    if (!sieve)
        return refuse(error);
    scan_clear(scan);
    store_begin(supplier->store);
    scan->log = system_log_open(supplier->store, view->table, supplier->viewer, sieve, view->rows,
                                &head->estimate);
    return store_end(supplier->store, error);
}

static bool open_stored(Supplier *supplier, Scan *scan, const GString *sieve, ExcerptHead *head,
                        GError **error)
{
    if (!supplier->store && !supplier->failure)
        begin_copying(supplier);
    if (is_copying(supplier))
        copy_some(supplier);
    if (g_get_monotonic_time() - supplier->copying_since > MAX_COPYING_US)
        copy_the_rest(supplier);
    if (supplier->failure) {
        g_propagate_error(error, g_error_copy(supplier->failure));
        return false;
    }
    head->is_last = !is_copying(supplier);
    head->estimate = scan->view->rows;
    return scan->view->copy || !head->is_last || open_log(supplier, scan, sieve, head, error);
}

static bool open_live(Supplier *supplier, View *view, ExcerptHead *head)
{
    if (!view->live_rows) {
        view->live_rows = g_async_queue_pop(view->capture);
        view->rows = (int64_t)json_array_size(view->live_rows);
        supplier->memory += view->rows * view->table->columns->len * LIVE_MEMBER_BYTES;
    }
    head->is_last = true;
    head->estimate = view->rows;
    return true;
}

static Datum datum_of_json(const json_t *value, const Column *column)
{
    if (datum_kind_of(column) == DATUM_TEXT || !json_is_number(value))
        return datum_of_text(json_string_value(value));
    return datum_kind_of(column) == DATUM_REAL
               ? (Datum){DATUM_REAL, .real = json_number_value(value)}
               : datum_of_integer(json_integer_value(value));
}

static void read_live(const View *view, const ExcerptRequest *request, Excerpt *excerpt)
{
    ExcerptHead *head = &excerpt->head;
    head->columns = request->columns;
    size_t next = request->from.part;
    for (; next < (size_t)view->rows && head->rows < EXCERPT_MAX_ROWS_SEEN &&
           excerpt->data->len < EXCERPT_MAX_BYTES;
         next++, head->rows++) {
        const json_t *row = json_array_get(view->live_rows, next);
        for (guint i = 0; i < view->table->columns->len; i++) {
            const Column *column = view->table->columns->pdata[i];
            if (head->columns & COLUMN_BIT(i))
                datum_write(excerpt->data,
                            datum_of_json(json_object_get(row, column->name), column));
        }
    }
    head->next.part = (uint32_t)next;
    head->is_last = next >= (size_t)view->rows;
}

static bool read_copy(const View *view, guint part, Excerpt *excerpt, GError **error)
{
    if (part >= view->copy->len)
        return refuse(error);
    const Excerpt *kept = view->copy->pdata[part];
    excerpt->head = kept->head;
    excerpt->head.next.part = part + 1;
    g_string_append_len(excerpt->data, kept->data->str, (gssize)kept->data->len);
    return true;
}

static bool read_scan(Supplier *supplier, const Scan *scan, const ExcerptRequest *request,
                      Excerpt *excerpt, GError **error)
{
    if (scan->view->copy)
        return read_copy(scan->view, request->from.part, excerpt, error);
    if (!scan->log) {
        read_live(scan->view, request, excerpt);
        return true;
    }
    store_begin(supplier->store);
    system_log_read(scan->log, request->columns, request->from, excerpt);
    return store_end(supplier->store, error);
}

static bool count_back(Supplier *supplier, const Scan *scan, const ExcerptRequest *request,
                       ExcerptHead *head, GError **error)
{
    head->is_last = true;
    head->next.key = INT64_MIN;
    if (!scan->log)
        return true;
    store_begin(supplier->store);
    system_log_count_back(scan->log, request->latest, request->from, head);
    return store_end(supplier->store, error);
}

static bool answer(void *data, const ExcerptRequest *request, const GString *sieve,
                   Excerpt *excerpt, GError **error)
{
    Supplier *supplier = data;
    Scan *scan = request->scan < supplier->scans->len
                     ? &g_array_index(supplier->scans, Scan, request->scan)
                     : NULL;
    if (!scan || !scan->view || (request->purpose != ASK_TO_OPEN && !scan->is_open))
        return refuse(error);
    if (request->purpose == ASK_FOR_LATEST)
        return count_back(supplier, scan, request, &excerpt->head, error);
    if (request->purpose != ASK_TO_OPEN)
        return read_scan(supplier, scan, request, excerpt, error);
    bool opened = scan->view->capture ? open_live(supplier, scan->view, &excerpt->head)
                                      : open_stored(supplier, scan, sieve, &excerpt->head, error);
    scan->is_open = opened && excerpt->head.is_last;
    return opened;
}

static int64_t memory_of(const void *supplier)
{
    return ((const Supplier *)supplier)->memory;
}

/* No sooner, or every job that waits for a process would keep a copy of the rows. */
static void begin_captures(void *data)
{
    Supplier *supplier = data;
    for (guint i = 0; i < supplier->views->len; i++) {
        const View *view = supplier->views->pdata[i];
        const char *owner = system_view_owner(view->table, supplier->viewer);
        if (view->capture)
            g_ptr_array_add(supplier->captures,
                            live_capture(supplier->task, view->table->name, owner, view->capture));
    }
}

static int64_t cpu_of_captures(const void *data)
{
    const GPtrArray *captures = ((const Supplier *)data)->captures;
    int64_t cpu_us = 0;
    for (guint i = 0; i < captures->len; i++)
        cpu_us += live_capture_cpu_us(captures->pdata[i]);
    return cpu_us;
}

static void end_captures(void *supplier)
{
    g_clear_pointer(&((Supplier *)supplier)->captures, g_ptr_array_unref);
}

static View *view_for(Supplier *supplier, const ScanSpec *spec)
{
    const Table *table = spec->table;
    for (guint i = 0; i < supplier->views->len; i++) {
        View *known = supplier->views->pdata[i];
        if (g_str_equal(known->table->database, table->database) &&
            g_str_equal(known->table->name, table->name))
            return known;
    }
    g_assert(table->columns->len <= MAX_SYSTEM_COLUMNS);
    View *view = g_new0(View, 1);
    view->table = table;
    if (spec->source == SCAN_LIVE)
        view->capture = g_async_queue_new_full((GDestroyNotify)json_decref);
    else if (!system_view_is_log(table))
        view->copy = g_ptr_array_new_with_free_func((GDestroyNotify)excerpt_free);
    if (system_view_follows_history(table) && !supplier->history_written)
        supplier->history_written = history_flush(supplier->task->server->history);
    g_ptr_array_add(supplier->views, view);
    return view;
}

static bool reads_system(const Analysis *analysis)
{
    for (guint i = 0; i < analysis->scans->len; i++)
        if (((const ScanSpec *)analysis->scans->pdata[i])->source != SCAN_FILES)
            return true;
    return false;
}

Supply *supplier_new(const Task *task)
{
    static const SupplyCalls calls = {begin_captures, cpu_of_captures, end_captures, answer,
                                      is_copying,     copy_the_rest,   memory_of,    supplier_free};
    if (!reads_system(task->analysis))
        return NULL;
    Supplier *supplier = g_new(Supplier, 1);
    *supplier = (Supplier){
        .task = task,
        .captures = g_ptr_array_new_with_free_func((GDestroyNotify)live_capture_free),
        .analyzed = job_reply_ref(task->analyzed),
        .viewer = access_viewer(task->session, task->server->settings),
        .state_dir = g_strdup(task->server->state_dir),
        .views = g_ptr_array_new_with_free_func(view_free),
        .scans = g_array_new(FALSE, FALSE, sizeof(Scan)),
    };
    g_array_set_clear_func(supplier->scans, scan_clear);
    for (guint i = 0; i < task->analysis->scans->len; i++) {
        const ScanSpec *spec = task->analysis->scans->pdata[i];
        Scan scan = {0};
        if (spec->source != SCAN_FILES)
            scan.view = view_for(supplier, spec);
        g_array_append_val(supplier->scans, scan);
    }
    return supply_new(&calls, supplier);
}
