#include "server/run/task.h"

#include <string.h>

#include "base/pace.h"
#include "base/units.h"
#include "server/core/access.h"
#include "server/core/audit.h"
#include "server/core/clock.h"
#include "server/core/manner.h"
#include "server/run/governor.h"
#include "warehouse/commit.h"
#include "warehouse/warehouse.h"

/* Rows are packed as they come, so that the loop has only the last few to copy. */
#define PACK_BYTES ((size_t)(64 * KIB))

/* Beside a text there are its parse or analysis, and the start of it that views show. */
#define COPIES_OF_TEXT 3
/* An ordinary query's analysis is within this, and max_queued_queries bounds those. */
#define UNCOUNTED_ANALYSIS_BYTES (64 * KIB)

Task *task_new(Server *server, Operation *operation, const StatementType *type,
               Statement *statement, const char *text)
{
    Session *session = operation->session;
    Task *task = g_new(Task, 1);
    *task = (Task){
        .server = server,
        .session = session_ref(session),
        .operation = operation_ref(operation),
        .type = type,
        .statement = statement,
        .text = g_strdup(text),
        .kept = text ? redact_statement(text) : (Redacted){0},
        .clerk = server->clerk,
        .viewer = access_viewer(session, server->settings),
        .database =
            g_strdup(statement && statement->database ? statement->database : session->database),
        .session_database = g_strdup(session->database),
        .data_dirs = storage_ref(server->data_dirs),
        .warehouse_dir = warehouse_folder(server->warehouse),
        .host = task_plan_host(server),
        .zone = clock_zone(session->variables, server->settings),
        .dialect = operation->dialect,
        .manner = manner_of(operation->session->variables),
        .state = g_malloc0(type->state_size),
        .packed = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
        .modified_rows = -1,
        .notices = g_ptr_array_new_with_free_func(g_free),
    };
    return task;
}

void task_detach(Task *task)
{
    session_unref(task->session);
    operation_release(task->operation, task->held_bytes + task->analysis_bytes);
    operation_unref(task->operation);
    if (task->overlaid)
        variables_discard(task->overlaid, task->server->disk);
    errand_clear(&task->errand);
}

void task_free(Task *task)
{
    json_decref(task->veil);
    if (task->type->clear)
        task->type->clear(task);
    g_clear_pointer(&task->commit, commit_free);
    if (task->statement)
        statement_free((Statement *)task->statement);
    g_free(task->text);
    redacted_clear(&task->kept);
    viewer_free(task->viewer);
    g_free(task->database);
    storage_unref(task->data_dirs);
    g_clear_pointer(&task->columns, g_ptr_array_unref);
    g_clear_pointer(&task->rows, batch_free);
    g_ptr_array_unref(task->packed);
    g_ptr_array_unref(task->notices);
    g_clear_error(&task->error);
    g_free(task->state);
    g_free(task->session_database);
    g_clear_pointer(&task->table, table_free);
    g_clear_pointer(&task->adopted, database_free);
    job_reply_unref(task->analyzed);
    job_reply_unref(task->reply);
    g_free(task->operators);
    g_clear_pointer(&task->fetched, batch_free);
    g_free(task);
}

void task_hold_text(Task *task)
{
    int64_t bytes = (task->text ? COPIES_OF_TEXT * (int64_t)strlen(task->text) : 0) +
                    (task->overlaid ? variables_memory(task->overlaid) : 0);
    if (bytes > task->held_bytes &&
        operation_hold(task->operation, bytes - task->held_bytes, &task->error))
        task->held_bytes = bytes;
}

void task_set_analysis(Task *task, JobReply *reply)
{
    operation_release(task->operation, task->analysis_bytes);
    task->analysis_bytes = 0;
    job_reply_unref(task->analyzed);
    task->analyzed = reply;
    task->analysis = reply ? &reply->analysis : NULL;

    /* Views, columns and partitions can make it far larger than what its text has paid for. */
    int64_t bytes = reply ? reply->footprint - MAX(task->held_bytes, UNCOUNTED_ANALYSIS_BYTES) : 0;
    if (bytes > 0 && operation_hold(task->operation, bytes, &task->error))
        task->analysis_bytes = bytes;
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
    audit_kept(task->session, event, object, task->kept.text);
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

void task_publish_columns(Task *task)
{
    task->operation->columns = g_ptr_array_ref(task->columns);
    operation_set_state(task->operation, OPERATION_RUNNING);
}

void task_end_row(Task *task)
{
    pace_point();
    if (batch_bytes(task->rows) >= PACK_BYTES)
        g_ptr_array_add(task->packed, batch_pack(task->rows));
}

void task_add_lines(Task *task, const GPtrArray *lines)
{
    for (guint i = 0; i < lines->len; i++)
        task_add_row(task, "t", lines->pdata[i]);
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
    task_end_row(task);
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

PlanHost task_plan_host(const Server *server)
{
    const Capacity *capacity = scheduler_capacity(governor_scheduler(server->governor));
    return (PlanHost){capacity->max_executors, capacity->memory_limit, server->cluster != NULL};
}
