/* After FROM ... SELECT, Hive takes a LATERAL VIEW behind the select list. It moves before SELECT.
 */
#pragma once

#include "sql/query/text/rewrite.h"

/* It replaces the pieces, so it comes before any phrase is respelled. */
bool laterals_move(Rewritten *query, GError **error);
