/* What a change to a table's columns does to its row filters and column masks. */
#pragma once

#include "server/run/stages.h"

/* That each policy can follow task->table, which has its new columns but is not yet stored. */
bool policed_check_columns(const Task *task, Store *store, GError **error);

/* After that, in the same transaction: gives the policies the columns' new names. */
void policed_follow_columns(const Task *task, Store *store);
