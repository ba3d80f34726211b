/* The course of every statement on plans: edit, store, and only then put in force. */
#pragma once

#include "server/run/stages.h"
#include "wm/plan/edit.h"

/* An edit that it makes before it refuses is dropped. */
typedef bool (*PlanWork)(Task *task, Edit *edit, Store *store, GError **error);

/* The state of such a statement, or the head of it. */
typedef struct {
    PlanWork work; /* an earlier stage sets it */
    char *title;   /* of the change, and what it was made to */
    char *object;
    bool active_changed;
    Plan *active_plan;
} PlanChange;

/*
 * The stages that run the work on the clerk, store its edit, with a version if the plan in force
 * changes, log and audit it, and hand the scheduler its new plan. For EXPLAIN, SHOW and VALIDATE it
 * runs on a copy of the plans instead, and settles the task.
 */
const Stage *plan_task_edit(const Task *task);

/*
 * EXPLAIN tries a statement, so it can say what would come of it. This turns the refusal, or else
 * the notices, into the result, and returns true. `effect` completes "It would succeed".
 */
bool plan_task_explain(Task *task, Edit *edit, const char *effect, GError **refusal);

/* Names the change, for the log, the audit and the version. `object` may be NULL. */
void plan_task_describe(Task *task, const char *title, const char *object);

void plan_task_end(Task *task);
