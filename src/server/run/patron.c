#include "server/run/patron.h"

#include "server/run/admission.h"

Patron patron_of(void *data)
{
    const Task *task = data;
    const Query *query = task->admission ? task->admission->governed.query : NULL;
    return (Patron){query ? query->pool_path : NULL, task->session->user,
                    query && query->state == QUERY_RUNNING};
}
