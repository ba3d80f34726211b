/* EXPLAIN and its options stand before any statement, so the grammar never sees them. */
#pragma once

#include "sql/parse.h"

/* Moves the parse's lexer past them, and tells the statement their form. Gives the offset of what
 * follows, or 0 without EXPLAIN. */
size_t explain_skip(Parse *parse);

/* Makes a statement that was parsed after them into its explanation. `offset` is where it starts.
 */
bool explain_wrap(Parse *parse, size_t offset);
