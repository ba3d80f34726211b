/*
 * Writes each named window out where it is used, and drops the WINDOW clauses. In Hive one may name
 * another, earlier or later, and takes from that whichever of its three parts it lacks.
 */
#pragma once

#include "sql/query/text/rewrite.h"

/* It replaces the pieces, so it comes before any phrase is respelled. */
bool windows_expand(Rewritten *query, GError **error);
