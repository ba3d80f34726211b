/*
 * CHANGE and REPLACE COLUMNS by Hive's rules. Hive converts old values as it reads them, and
 * Iceberg can only widen. So any other change of type writes the table anew. If the change before
 * it cut values and no row has been written since, it starts from the uncut ones, as Hive would.
 */
#pragma once

#include "server/run/stages.h"

/* Stages before the commit is opened. If values must be converted, they stage the new files. */
extern const Stage reshape_prepare[];

/* Whether those found a change that is for the next call, and not an ordinary one of Iceberg's. */
bool reshape_is_planned(const Task *task);

/* An edit: the new columns, and the files that were staged. */
bool reshape_apply(Task *task, GError **error);
