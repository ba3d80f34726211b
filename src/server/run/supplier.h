/*
 * The rows of the SYS views that one query reads, as its user may see them. The stored views agree
 * with each other, as of the query's start: all but the logs are copied in one transaction, which
 * also marks where each log ends.
 */
#pragma once

#include "server/run/task.h"

/* For the request that executes task->analysis; NULL if that reads no SYS view. */
Supply *supplier_new(const Task *task);
