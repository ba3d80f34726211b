/* Where the staged files of a write to task->table go, and what they replace. These block. */
#pragma once

#include "server/run/task.h"

typedef struct {
    json_t *staged;      /* the names of the staged files, under the name of each partition */
    const char *staging; /* NULL if there are none */
    bool replaces;
    bool is_new; /* the table is not yet in the catalog */
} Cargo;

/* What can be refused before there are files. Both need the tables of purge_note_tables. */
bool unloading_check(Task *task, const Cargo *cargo, GError **error);

/* Fills in the waybill of the commit's delivery. */
bool unloading_plan(Task *task, const Cargo *cargo, GError **error);
