/* Tables that a query reads through a view or policies, which are all that its user may see. */
#pragma once

#include "exec/protocol.h"
#include "exec/worker/runtime/duck.h"

/* A constant that fails must do so whatever the table holds. */
bool hidden_check_constants(Duck *duck, const ScanSpec *scan, GError **error);

/* Takes the scan's relation, and adds the filters that the engine cannot move past the view. */
char *hidden_apply_filters(const ScanSpec *scan, char *relation);

/* Puts the name in place of an error that may tell of a file or a value behind it. */
void hidden_withhold(const Analysis *analysis, const char *name, GError **error);

/* After a query has failed: does the same if the error names such a file, or a view fails alone. */
void hidden_screen(Duck *duck, const Analysis *analysis, const GPtrArray *relations,
                   GError **error);
