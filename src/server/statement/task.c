#include "server/statement/task.h"

#include <inttypes.h>
#include <string.h>

#include "server/access.h"
#include "server/audit.h"
#include "server/clerk.h"
#include "server/clock.h"

Task *task_new(Server *server, Operation *operation, Statement *statement, const char *text)
{
    Session *session = operation->session;
    Task *task = g_new(Task, 1);
    *task = (Task){
        .server = server,
        .session = session_ref(session),
        .operation = operation_ref(operation),
        .statement = statement,
        .text = g_strdup(text),
        .clerk = server->clerk,
        .viewer = access_viewer(session, server->settings),
        .database =
            g_strdup(statement && statement->database ? statement->database : session->database),
        .session_database = g_strdup(session->database),
        .data_dirs = g_strdupv(server->data_dirs),
        .warehouse_dir = server->warehouse_dir,
        .max_executors = server->settings->max_executors,
        .zone = clock_zone(session->variables, server->settings),
        .modified_rows = -1,
        .notices = g_ptr_array_new_with_free_func(g_free),
    };
    return task;
}

static void task_free(Task *task)
{
    session_unref(task->session);
    operation_unref(task->operation);
    g_clear_pointer(&task->statement, statement_free);
    g_free(task->text);
    g_clear_pointer(&task->inquiry, inquiry_free);
    viewer_free(task->viewer);
    g_free(task->database);
    g_strfreev(task->data_dirs);
    g_clear_pointer(&task->columns, g_ptr_array_unref);
    g_clear_pointer(&task->rows, batch_free);
    g_ptr_array_unref(task->notices);
    g_clear_error(&task->error);
    g_clear_error(&task->stop);
    plan_unref(task->active_plan);
    g_strfreev(task->groups);
    g_free(task->title);
    g_free(task->object);
    g_free(task->session_database);
    g_clear_pointer(&task->overlaid, variables_free);
    g_clear_pointer(&task->table, table_free);
    g_clear_pointer(&task->found, g_ptr_array_unref);
    g_clear_pointer(&task->neighbours, g_ptr_array_unref);
    g_clear_pointer(&task->metadata, iceberg_metadata_free);
    json_decref(task->sources);
    json_decref(task->reply);
    g_clear_pointer(&task->fetched, batch_free);
    g_free(task);
}

void task_finish(Task *task)
{
    Operation *operation = task->operation;
    for (guint i = 0; i < task->notices->len; i++)
        operation_log(operation, "%s", (char *)task->notices->pdata[i]);
    if (task->modified_rows >= 0 && !task->error && !operation_has_ended(operation)) {
        operation->modified_rows = task->modified_rows;
        operation_log(operation, "Modified %" PRId64 " row(s)", task->modified_rows);
    }
    operation->columns = g_steal_pointer(&task->columns);
    if (task->rows && batch_rows(task->rows)) {
        g_autoptr(GBytes) packed = batch_pack(task->rows);
        operation_add_rows(operation, packed);
    }
    audit_if_denied(task->server, task->session->user, task->error, task->text);
    operation_end(operation, task->error);
    task_free(task);
}

static void run_work(void *data)
{
    Task *task = data;
    task->work(task);
}

static void on_work_done(void *data)
{
    Task *task = data;
    if (task->then && !task->error)
        task->then(task);
    task_finish(task);
}

void task_send_to_clerk(Task *task, TaskStep work, TaskStep then)
{
    task->work = work;
    task->then = then;
    clerk_run(task->clerk, run_work, on_work_done, task);
}

/* A failure of the store is the cause of any other, so it is the one that is reported. */
void task_transact(Task *task, CatalogWork work)
{
    Store *store = clerk_store(task->clerk);
    g_autoptr(GError) refusal = NULL;
    store_begin(store);
    work(task, store, &refusal);
    if (store_end(store, &task->error))
        task->error = g_steal_pointer(&refusal);
}

static void run_in_transaction(Task *task)
{
    task_transact(task, task->catalog_work);
}

void task_send_to_catalog(Task *task, CatalogWork work, TaskStep then)
{
    task->catalog_work = work;
    task_send_to_clerk(task, run_in_transaction, then);
}

const Variables *task_variables(const Task *task)
{
    return task->overlaid ? task->overlaid : task->session->variables;
}

bool task_require_admin(Task *task, const char *action)
{
    return session_check_admin(task->session, task->server->settings, action, &task->error);
}

void task_audit(const Task *task, const char *event, const char *object)
{
    audit_record(task->server, task->session->user, event, object, task->text);
}

void task_set_columns(Task *task, const char *layout)
{
    g_auto(GStrv) declarations = g_strsplit(layout, ",", -1);
    task->columns = columns_new();
    for (char **name = declarations; *name; name++) {
        char *space = strrchr(*name, ' ');
        DataType type = {0};
        *space = '\0';
        datatype_parse(space + 1, &type, NULL);
        columns_add(task->columns, *name, type, NULL);
    }
    task->rows = batch_new(task->columns);
}

void task_add_lines(Task *task, const GPtrArray *lines)
{
    for (guint i = 0; i < lines->len; i++)
        batch_add_text(&task->rows->columns[0], lines->pdata[i]);
}

/* The analyzer sees va_start only in the first file of a run. */
/* NOLINTBEGIN(clang-analyzer-valist.Uninitialized) */
static void add_cell(BatchColumn *column, char cell, va_list *args)
{
    if (cell == 't') {
        batch_add_text(column, va_arg(*args, const char *));
        return;
    }
    if (cell == 'd') {
        batch_add_double(column, va_arg(*args, double));
        return;
    }
    int64_t value = 0;
    if (cell == 'l')
        value = va_arg(*args, int64_t);
    if (cell == 'i' || cell == 'I')
        value = va_arg(*args, int);
    if (cell == '-' || (cell == 'I' && value < 0))
        batch_add_null(column);
    else
        batch_add_integer(column, value);
}
/* NOLINTEND(clang-analyzer-valist.Uninitialized) */

void task_add_row(Task *task, const char *cells, ...)
{
    g_assert(strlen(cells) == task->rows->column_count);
    va_list args;
    va_start(args, cells);
    for (size_t i = 0; cells[i]; i++)
        add_cell(&task->rows->columns[i], cells[i], &args);
    va_end(args);
}

void task_say(Task *task, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *line = g_strdup_vprintf(format, args);
    va_end(args);
    task_add_row(task, "t", line);
}

void task_notice(Task *task, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_ptr_array_add(task->notices, g_strdup_vprintf(format, args));
    va_end(args);
}
