/* Deleting strays, less the files that some table still needs. It blocks. */
#pragma once

#include "storage/storage.h"
#include "store/strays.h"

/* The client may have no right to know the other table, so only the log names it. */
#define SPARED_NOTICE "Files in %s stay, as another table or partition needs them"
#define SPARED_LOG_LINE "Files in %s stay, as %s needs them"

typedef struct {
    GPtrArray *strays;
    GPtrArray *tables; /* may stay NULL unless sweep_needs_tables */
    Storage *data_dirs;
    const char *warehouse_dir;
    GPtrArray *notices; /* gains a line for each reason that files stay */
} Sweep;

/* Takes over `strays`. */
Sweep sweep_of(GPtrArray *strays, const char *warehouse_dir, Storage *data_dirs);
void sweep_clear(Sweep *sweep);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sweep, sweep_clear)

/* Adds all that is in the staging folder. */
bool sweep_add_staged(Sweep *sweep, const char *staging, GError **error);

bool sweep_needs_tables(const Sweep *sweep);

/* A StoreWork. */
bool sweep_list_tables(void *sweep, Store *store, GError **error);

/* Leaves in `strays` those that are done with. The others stay in the journal, for the next start.
 */
void sweep_run(Sweep *sweep);

/* Takes those out of the journal. If this fails, the next start only looks for them in vain. */
void sweep_strike_out(const Sweep *sweep, Store *store);

/* Deletes one that was never any table's, and so needs no Sweep. */
bool sweep_uncommitted(const Stray *stray, GError **error);
