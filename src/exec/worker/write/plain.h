/* Writes rows as the plain files of an external table or a directory, in the staging folder. */
#pragma once

#include "exec/protocol.h"
#include "exec/worker/runtime/duck.h"

/*
 * `sql` gives the table's columns. The files are synced, and change->staged, which must be an empty
 * object, gets their names.
 */
bool plain_write(Duck *duck, const WriteSpec *spec, const WriteOrder *order, int64_t memory_limit,
                 const char *sql, TableChange *change, GError **error);
