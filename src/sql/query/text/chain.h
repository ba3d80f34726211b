/*
 * Hive takes a < b = c and a = b = c, where the parser wants brackets. So one equality of such a
 * chain is shown to it as IS NOT DISTINCT FROM, which binds more loosely.
 */
#pragma once

#include "sql/query/text/rewrite.h"

#define CHAIN_TYPE "COMPARE_NOT_DISTINCT_FROM" /* of the parser's node */

void chains_respell(Rewritten *query);

/* The symbol that was written where the parser found IS NOT DISTINCT FROM: =, <> or <=>. */
const char *chain_symbol(const Piece *piece);
