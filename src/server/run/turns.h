/* A task's turns at a table, which never leave one pool waiting for another's share or slots. */
#pragma once

#include "server/run/task.h"

/* For stages that wait. Each is true if the task will be resumed when its turn has come. */
bool turns_wait_to_commit(Task *task);
/* This one is among the statements of one pool, as its holder may run a whole query again. */
bool turns_wait_to_rewrite(Task *task);

/* Whether it has the turn to commit at any table. */
bool turns_hold_any(const Task *task);

/* Whether it has a turn to commit for which a statement of another pool waits. */
bool turns_hold_up_others(const Task *task);

/* The task is in another pool. It may be gone afterwards. */
void turns_follow_move(Task *task);
