#include "server/run/discretion.h"

#include "server/run/admission.h"
#include "table/screen.h"

void discretion_note(const Task *task)
{
    admission_query(task)->withholds_amounts |= (task->table && task->table->is_restricted) ||
                                                (task->analysis && task->analysis->is_restricted);
}

/* The workers have screened what an analysis and its scans met. */
void discretion_screen_error(Task *task)
{
    screen_error(task->table, &task->error);
    for (guint i = 0; task->error && task->analysis && i < task->analysis->writes->len; i++)
        screen_error(((const WriteSpec *)task->analysis->writes->pdata[i])->table, &task->error);
}
