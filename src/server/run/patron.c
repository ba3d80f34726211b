#include "server/run/patron.h"

#include "server/run/admission.h"

Patron patron_of(void *data)
{
    const Task *task = data;
    const Query *query = admission_query(task);
    return (Patron){query->pool_path, task->session->user, query->state == QUERY_RUNNING};
}
