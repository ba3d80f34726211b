/* An Iceberg table with a LOCATION: one that is there already, or the place for a new one. */
#pragma once

#include "server/run/task.h"

/*
 * A stage on files, for the draft. It resolves the location, and sets metadata_location
 * if there is a table. The statement may repeat what the metadata says, but not differ.
 */
bool register_examine(Task *task, GError **error);

/* In a transaction: that no other Iceberg table lies in, at or around a folder. */
bool register_check_alone(Store *store, const char *location, GError **error);

/* That the folder is not that of a dropped table, whose files wait for its readers. */
bool register_check_not_doomed(Store *store, const char *location, GError **error);
