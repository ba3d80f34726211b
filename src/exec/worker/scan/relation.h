/* A table as a query in the engine's SQL, which is all that a user's query can read from. */
#pragma once

#include "exec/protocol.h"
#include "exec/worker/runtime/duck.h"
#include "storage/storage.h"

/* Lists the files, as they are now, of the partitions that can match, and counts them. */
char *relation_of_files(Duck *duck, const ScanSpec *scan, const Storage *data_dirs, GError **error);

/*
 * The same rows, of which the engine can tell nothing. So it moves no filter into the scan, and
 * copies each value out of its file's dictionary. Takes `relation`.
 */
char *relation_made_opaque(char *relation);
