/* Deleting strays, less the files that some table still needs. It blocks. */
#pragma once

#include "store/strays.h"

typedef struct {
    GPtrArray *strays;
    GPtrArray *tables; /* from catalog_list_places; may be NULL unless sweep_needs_tables */
    char **data_dirs;
    const char *warehouse_dir;
    GPtrArray *notices; /* gains a line for each reason that files stay */
} Sweep;

void sweep_clear(Sweep *sweep);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sweep, sweep_clear)

bool sweep_needs_tables(const Sweep *sweep);

/* Leaves in `strays` those that are done with. The others stay in the journal, for the next start.
 */
void sweep_run(Sweep *sweep);
