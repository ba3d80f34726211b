/* The plan that a replay is about, copied so that another thread may keep it. */
#pragma once

#include "wm/plan/edit.h"
#include "wm/plan/validate.h"

typedef struct {
    Plan *stored;
    Plan *effective;  /* as it would be once enabled */
    char *spare_name; /* that no plan has, for an advised copy */
} Subject;

/* `name` is NULL for the active plan. Fails for a plan that could not be enabled. */
bool subject_find(Subject *subject, GHashTable *plans, const char *name, PlanHost host,
                  GError **error);
void subject_clear(Subject *subject);
