#include "server/core/operation.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"

#define MAX_TIMEOUT_SECONDS (INT64_C(3650) * 86400)

static void wake_watchers(const Operation *operation)
{
    for (const GSList *link = operation->watchers; link; link = link->next)
        event_active(link->data, 0, 0);
}

static void tell_producer(const Operation *operation)
{
    if (operation->producer)
        operation->producer->on_spool_change(operation->work);
}

static void on_spool_change(void *operation)
{
    wake_watchers(operation);
    tell_producer(operation);
}

Operation *operation_new(SpoolSpace *space)
{
    Operation *operation = g_rc_box_new0(Operation);
    operation->handle = handle_new();
    operation->query_id = g_uuid_string_random();
    operation->modified_rows = -1;
    operation->log = g_ptr_array_new_with_free_func(g_free);
    operation->spool = spool_new(space, on_spool_change, operation);
    operation->cursor = cursor_new();
    operation->session_link.data = operation;
    return operation;
}

Operation *operation_ref(Operation *operation)
{
    return g_rc_box_acquire(operation);
}

static void drop_rows(Operation *operation)
{
    g_clear_pointer(&operation->cursor, cursor_free);
    g_clear_pointer(&operation->spool, spool_free);
}

static void operation_clear(void *data)
{
    Operation *operation = data;
    drop_rows(operation);
    g_clear_pointer(&operation->timeout, event_free);
    g_clear_pointer(&operation->columns, g_ptr_array_unref);
    g_clear_error(&operation->error);
    g_ptr_array_unref(operation->log);
    g_free(operation->query_id);
    g_free(operation->pool_path);
}

void operation_unref(Operation *operation)
{
    g_rc_box_release_full(operation, operation_clear);
}

void operation_watch(Operation *operation, struct event *wake)
{
    operation->watchers = g_slist_prepend(operation->watchers, wake);
}

void operation_unwatch(Operation *operation, struct event *wake)
{
    operation->watchers = g_slist_remove(operation->watchers, wake);
    operation->asked_at = g_get_monotonic_time();
}

bool operation_has_ended(const Operation *operation)
{
    return operation->state >= OPERATION_FINISHED;
}

bool operation_awaits_columns(const Operation *operation)
{
    return operation->columns && !operation->columns->len && !operation_has_ended(operation);
}

bool operation_is_ready(const Operation *operation)
{
    return operation_has_ended(operation) || spool_has_outgrown_memory(operation->spool);
}

static void fail(Operation *operation, const GError *error)
{
    operation->state = OPERATION_FAILED;
    operation->error = g_error_copy(error);
    drop_rows(operation);
}

static void lose_rows(Operation *operation, const GError *fault)
{
    if (operation->state == OPERATION_FINISHED)
        fail(operation, fault);
    operation_abort(operation, fault);
}

bool operation_lend_rows(Operation *operation, guint max_rows, size_t max_bytes, Portion *portion)
{
    g_autoptr(GError) fault = NULL;
    Portion next = {operation->cursor, operation->columns, .first_row = operation->rows_fetched};
    if (operation->error || !cursor_measure(&next, operation->spool, max_rows, max_bytes, &fault)) {
        if (fault)
            lose_rows(operation, fault);
        return false;
    }
    tell_producer(operation);
    if (operation->error)
        return false;
    next.has_more |= !operation_has_ended(operation) || !spool_is_empty(operation->spool);
    operation->cursor = NULL;
    *portion = next;
    return true;
}

void operation_return_rows(Operation *operation, Portion *portion, const GError *fault)
{
    operation->cursor = g_steal_pointer(&portion->cursor);
    if (operation->error)
        drop_rows(operation);
    if (!portion->is_read)
        return;
    operation->rows_fetched += portion->rows;
    if (fault)
        lose_rows(operation, fault);
    wake_watchers(operation);
}

bool operation_rewind(Operation *operation, GError **error)
{
    if (operation->error || !operation->rows_fetched)
        return true;
    if (!spool_rewind(operation->spool, error))
        return false;
    cursor_free(operation->cursor);
    operation->cursor = cursor_new();
    operation->rows_fetched = 0;
    return true;
}

static void on_timeout(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    Operation *operation = data;
    g_autoptr(GError) error = NULL;
    error_set(&error, ERR_TIMEOUT, "Query timed out after %" PRId64 " seconds, as its client asked",
              operation->timeout_seconds);
    operation->timed_out = true;
    operation_abort(operation, error);
}

void operation_set_timeout(Operation *operation, struct event_base *loop, int64_t seconds)
{
    if (seconds <= 0 || seconds > MAX_TIMEOUT_SECONDS || !operation->producer ||
        (operation->timeout && operation->timeout_seconds <= seconds))
        return;
    g_clear_pointer(&operation->timeout, event_free);
    struct timeval delay = {.tv_sec = seconds};
    operation->timeout_seconds = seconds;
    operation->timeout = evtimer_new(loop, on_timeout, operation);
    evtimer_add(operation->timeout, &delay);
}

void operation_abort(Operation *operation, const GError *error)
{
    if (operation->producer)
        operation->producer->stop(operation->work, error);
    else
        operation_end(operation, error);
}

void operation_cancel(Operation *operation, const char *reason)
{
    g_autoptr(GError) error = NULL;
    error_set(&error, ERR_CANCELLED, "Query was cancelled%s%s", reason ? ": " : " by its client",
              reason ? reason : "");
    operation_abort(operation, error);
}

void operation_log(Operation *operation, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *line = g_strdup_vprintf(format, args);
    va_end(args);
    g_ptr_array_add(operation->log, text_printable(line, -1));
}

void operation_set_state(Operation *operation, OperationState state)
{
    if (operation_has_ended(operation))
        return;
    operation->state = state;
    operation->prepared = true;
    wake_watchers(operation);
}

void operation_add_rows(Operation *operation, GBytes *packed)
{
    if (operation_has_ended(operation))
        return;
    spool_push(operation->spool, packed);
    wake_watchers(operation);
}

void operation_end(Operation *operation, const GError *error)
{
    if (operation_has_ended(operation))
        return;
    operation->producer = NULL;
    operation->asked_at = g_get_monotonic_time();
    g_clear_pointer(&operation->timeout, event_free);
    if (error)
        fail(operation, error);
    else
        operation_set_state(operation, OPERATION_FINISHED);
    wake_watchers(operation);
}
