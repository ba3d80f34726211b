#include "server/core/operation.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"

/* About what one costs with a tiny result, and what each line or column adds to its text. */
#define OPERATION_BYTES (2 * KIB)
#define ITEM_BYTES 64
#define MAX_LOG_BYTES (256 * KIB)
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

static void count(Operation *operation, int64_t bytes)
{
    quota_add(operation->memory, operation->holder.name, bytes);
    operation->held += bytes;
}

bool operation_hold(Operation *operation, int64_t bytes, GError **error)
{
    if (!quota_take(operation->memory, operation->holder, bytes, error))
        return false;
    operation->held += bytes;
    return true;
}

void operation_release(Operation *operation, int64_t bytes)
{
    count(operation, -bytes);
}

Operation *operation_new(Server *server, Holder holder, GError **error)
{
    if (!quota_take(&server->quotas.statements, holder, OPERATION_BYTES, error))
        return NULL;
    Operation *operation = g_rc_box_new0(Operation);
    operation->memory = &server->quotas.statements;
    operation->holder = (Holder){g_strdup(holder.name), holder.has_reserve};
    operation->held = OPERATION_BYTES;
    operation->handle = handle_new();
    operation->query_id = g_uuid_string_random();
    operation->modified_rows = -1;
    operation->log = g_ptr_array_new_with_free_func(g_free);
    operation->cursor = cursor_new();
    operation->spool = spool_new(server->spool_space, holder, on_spool_change, operation);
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
    operation_release(operation, operation->held);
    g_free((char *)operation->holder.name);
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
    count(operation, (int64_t)strlen(error->message));
    drop_rows(operation);
}

void operation_lose_rows(Operation *operation, const GError *fault)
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
            operation_lose_rows(operation, fault);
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
        operation_lose_rows(operation, fault);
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
    if (operation->log_bytes >= MAX_LOG_BYTES)
        return;
    va_list args;
    va_start(args, format);
    g_autofree char *line = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *start = text_shorten(line, MAX_LOG_BYTES);
    char *printable = text_printable(start, -1);
    int64_t bytes = (int64_t)strlen(printable) + ITEM_BYTES;
    g_ptr_array_add(operation->log, printable);
    count(operation, bytes);
    operation->log_bytes += bytes;
    if (operation->log_bytes >= MAX_LOG_BYTES)
        g_ptr_array_add(operation->log, g_strdup("The log is full, and later lines are left out"));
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
    spool_set_pool(operation->spool, operation->pool_path);
    spool_push(operation->spool, packed);
    wake_watchers(operation);
}

static void count_columns(Operation *operation)
{
    int64_t bytes = 0;
    for (guint i = 0; operation->columns && i < operation->columns->len; i++) {
        const Column *column = operation->columns->pdata[i];
        const char *spelling = column->type.spelling ? column->type.spelling : "";
        bytes += (int64_t)(strlen(column->name) + strlen(spelling)) + ITEM_BYTES;
    }
    count(operation, bytes);
}

void operation_end(Operation *operation, const GError *error)
{
    if (operation_has_ended(operation))
        return;
    operation->producer = NULL;
    operation->asked_at = g_get_monotonic_time();
    g_clear_pointer(&operation->timeout, event_free);
    count_columns(operation);
    g_autoptr(GError) refusal = NULL;
    if (error || !spool_seal(operation->spool, &refusal))
        fail(operation, error ? error : refusal);
    else
        operation_set_state(operation, OPERATION_FINISHED);
    wake_watchers(operation);
}
