/* Scans of SYS views, whose rows the server supplies as the engine calls for them. */
#pragma once

#include "exec/protocol.h"
#include "exec/worker/runtime/duck.h"

/* `index` is the scan's place in its analysis. The relation is valid until system_end_query. */
char *system_relation(Duck *duck, const ScanSpec *scan, guint index, GError **error);

/* Puts a scan's error in place of the engine's. */
void system_explain(GError **error);

void system_end_query(Duck *duck);
