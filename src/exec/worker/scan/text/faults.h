/*
 * The SQL that makes a table's columns of a scan's outputs. A value's fault waits until the engine
 * asks for the value, so that WHERE can leave out a row of totals.
 */
#pragma once

#include "exec/worker/scan/shared/scan.h"
#include "exec/worker/scan/text/source.h"

bool faults_set_up(Duck *duck);

/* `call` is that of the scan's function. `filters` is as for prune_partitions. */
char *faults_defer(const TextSource *source, const ScanFiles *files, const char *call,
                   const GPtrArray *filters);
