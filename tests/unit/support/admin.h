/* An administrator who types plan statements. Each test starts with no plans. */
#pragma once

#include "store/store.h"
#include "suite.h"
#include "wm/plan/edit.h"

typedef struct {
    GHashTable *plans;
    PlanHost host;
    Store *store; /* if set, each statement is saved in it */

    /* Of the latest statement. Lines are joined by newlines. */
    char *notices;
    char *lines;
    bool active_changed;
} Admin;

extern Admin admin;

/* The walk-through of the vendor's guide to Hive, up to the point where its plan is complete. */
extern const char guide_plan[];

void admin_begin(void);
void admin_end(void);

bool try_statement(const char *sql, GError **error);

/* Runs a script whose statements must all succeed. Returns the lines of the last one. */
const char *run(const char *script);

/* The statement must fail in this way and change nothing. */
void refuse(const char *sql, ErrorCode code, const char *message_part);

/* Each must exist. */
Plan *plan_named(const char *name);
Pool *pool_named(const char *plan, const char *path);

/* Such as "day=ACTIVE night=ENABLED". */
const char *statuses(void);
