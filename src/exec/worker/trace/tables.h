/* Notes in the job's trace the tables that it reads. Only for the first thread. */
#pragma once

#include <glib.h>

#include "exec/trace.h"

G_BEGIN_DECLS

/* Empties the trace, for a new try. */
void tables_start_afresh(void);

/* The calls below are about this scan, until the next. Gives the table's index, or TRACE_NONE. */
int tables_begin_scan(const char *database, const char *name);

/* Each figure once for a scan, if it is known. */
void tables_tell(ScanFigure figure, int64_t amount);
void tables_tell_partitions(int64_t read, int64_t skipped, bool skipped_is_exact);

/* The scan's rows come from the engine's table function that is called with this first argument. */
void tables_add_source(const char *function, const char *argument);
void tables_add_numbered_source(const char *function, guint argument);

/* False if no table's rows come from there. */
bool tables_find_source(const char *function, const char *argument, int *table);

G_END_DECLS
