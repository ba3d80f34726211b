#include "server/run/discretion.h"

#include <string.h>

#include "base/error.h"
#include "server/run/admission.h"

void discretion_note(const Task *task)
{
    admission_query(task)->withholds_amounts |= (task->table && task->table->is_restricted) ||
                                                (task->analysis && task->analysis->is_restricted);
}

static void screen(const Table *table, GError **error)
{
    if (!table->is_restricted || !table->location || !strstr((*error)->message, table->location))
        return;
    ErrorCode code = error_code(*error);
    g_clear_error(error);
    error_set(error, code, "The statement fails on the files of %s.%s.", table->database,
              table->name);
    error_hint(error, "An administrator who runs this statement is told the cause.");
}

/* The executor has screened what its scans met. */
void discretion_screen_error(Task *task)
{
    if (task->error && task->table)
        screen(task->table, &task->error);
    for (guint i = 0; task->error && task->analysis && i < task->analysis->writes->len; i++)
        screen(((const WriteSpec *)task->analysis->writes->pdata[i])->table, &task->error);
}
