/* Where a task's time goes: what its timesheet is told of its stages, and what users are shown. */
#pragma once

#include "server/run/stages.h"

/* For the machine, as a stage starts. */
void accounts_begin_stage(const Task *task, const Stage *stage);

/* The spool takes no more rows from the task's run for now, or takes them again. */
void accounts_hold_rows(const Task *task, bool is_held);

/* The rest is for a task that is live, or whose query has just ended. */

/* Sets WAIT_REASON and the parts of its time in its row. */
void accounts_add_columns(const Task *task, json_t *row, int64_t now);

/* Records a row for each pool that it was in. `row` is its row of history. */
void accounts_record_pools(const Task *task, const json_t *row);

/* {"spans": [{cause, pool, start_ms, ms}], "waits": [{limit, pool, ms}]}, longest wait first. */
json_t *accounts_timeline(const Task *task);

/* [{held, query_id, user_name, pool, ms}], longest first: see Rival for those with nulls. */
json_t *accounts_holders(const Task *task);
