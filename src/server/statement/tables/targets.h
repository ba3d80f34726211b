/*
 * The tables and directories that one statement writes. At any time one of them is in hand: it is
 * task->table, with task->commit, so that the stages for one target serve for each.
 */
#pragma once

#include "server/run/task.h"

typedef struct Targets Targets;

/* Takes those of task->analysis, in the order in which they land, with the first in hand. */
void targets_take(Task *task);

/* For a statement that has chosen its one table itself. It does nothing after targets_take. */
void targets_adopt(Task *task);

/*
 * After that, and before any turn is taken: a second Iceberg table that it changes in the same
 * transaction. The table is copied.
 */
void targets_add_second(Task *task, const Table *table);

/* On the loop, at the end of the task. */
void targets_end(Task *task);

/* Of the one in hand. The second needs the executor's reply. */
const WriteSpec *targets_spec(const Task *task);
const TableChange *targets_change(const Task *task);

/*
 * Takes in hand the next one that `is_wanted`, which sees each in hand, and may be NULL for all.
 * After the last it is false, and the next call starts again.
 */
bool targets_next(Task *task, bool (*is_wanted)(const Task *task));

/* Ends such a round early. The same one stays in hand. */
void targets_end_round(Task *task);

/* The one in hand has landed, and that cannot be undone. */
void targets_note_landed(Task *task);
bool targets_any_landed(const Task *task);

/* One WriteOrder for each of the analysis's writes, once each target has its staging folder. */
const GPtrArray *targets_orders(Task *task);
