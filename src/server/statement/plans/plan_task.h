/* The course of every statement on plans: edit, store, and only then put in force. */
#pragma once

#include "server/run/stages.h"
#include "wm/plan/edit.h"

/* The state of such a statement. */
typedef struct {
    char *title; /* of the change, and what it was made to */
    char *object;
    bool active_changed;
    Plan *active_plan;
} PlanChange;

/* An edit that it makes before it refuses is dropped. */
typedef bool (*PlanWork)(Task *task, Edit *edit, Store *store, GError **error);

/*
 * For a stage on the clerk's thread: runs `work` in a transaction, and stores its edit, with a
 * version if the plan in force changes. Under EXPLAIN the edit is dropped.
 */
bool plan_task_edit(Task *task, PlanWork work, GError **error);

/*
 * EXPLAIN tries a statement, so it can say what would come of it. This turns the refusal, or else
 * the notices, into the result, and returns true. `effect` completes "It would succeed".
 */
bool plan_task_explain(Task *task, Edit *edit, const char *effect, GError **refusal);

/* A stage on the loop: logs and audits the change, and hands the scheduler its new plan. */
bool plan_task_put_in_force(Task *task, GError **error);

/* Names the change, for the log, the audit and the version. `object` may be NULL. */
void plan_task_describe(Task *task, const char *title, const char *object);

void plan_task_end(Task *task);
