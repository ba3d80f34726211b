/* What follows binding: the typed tree is rewritten, and then printed. */
#pragma once

#include "sql/query/bind/binder.h"

#define PASSES_SEPARATOR "; "

/*
 * Gives the binder's translation its SQL, its barriers and the filters of its scans. `source` is
 * the user's text, for an error. Each further query of a statement is added after the separator.
 */
bool passes_run(Binder *binder, QueryNode *root, const char *source);
