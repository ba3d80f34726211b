/* What the running server holds of values that are being erased, outside the sys database. */
#pragma once

#include "base/needle.h"
#include "server/run/task.h"

typedef struct Remnants Remnants;

/*
 * On the loop, as are all whose comments do not say otherwise. It borrows its arguments, counts in
 * `report` as scrub_count does, and at once forgets the remembered analyses.
 */
Remnants *remnants_new(Task *task, Needle *needle, json_t *report);
void remnants_free(Remnants *remnants);

/* Masks the texts of a few live statements. False if none is left. */
bool remnants_scrub_live(Remnants *remnants);

/* On a thread: finds the results whose spool files hold a value. */
bool remnants_search_spools(Remnants *remnants, GError **error);

/* Fails their operations. */
void remnants_drop_spools(Remnants *remnants);

/* On a thread: removes those files and the data cache's, and counts running statements' files. */
bool remnants_remove_files(Remnants *remnants, GError **error);
