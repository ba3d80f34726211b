/* The sections of a profile that come from the engine: operators, scans and spills. */
#pragma once

#include "server/run/task.h"

/* Has the figures of the task's new job kept, in place of those of any earlier one. */
void operators_follow_job(Task *task);

/*
 * For a task that is live or being closed, as an object that has each section that is known. It
 * also has "through_view" if the query read through a view, whose tables not everyone may see.
 */
json_t *operators_sections(const Task *task);
