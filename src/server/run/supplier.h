/*
 * The rows of the SYS views that one query reads, as its user may see them. The stored views agree
 * with each other, as of the query's start: all but the logs are copied in one transaction, which
 * also marks where each log ends.
 */
#pragma once

#include "server/run/live.h"

/*
 * For the request that executes task->analysis; NULL if that reads no SYS view. Sets *captures to
 * those that it needs of live views, and the array must last as long as the job.
 */
Supply *supplier_new(const Task *task, GPtrArray **captures);
