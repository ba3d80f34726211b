/* The scratch folder, which holds spill and spool files. Nothing in it outlives a server. */
#pragma once

#include <glib.h>

/* Starts the name of all that the server puts there, and so of all that it may delete. */
#define SCRATCH_PREFIX "penstock-"

/* Empties or creates it under `state_dir`, and returns its path. */
char *scratch_prepare(const char *state_dir, GError **error);
