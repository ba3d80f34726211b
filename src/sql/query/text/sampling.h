/* TABLESAMPLE becomes the argument of its table's name, so that the two may have an alias. */
#pragma once

#include "sql/query/text/rewrite.h"

bool sampling_starts_at(const Rewritten *query, gssize at);
bool sampling_respell(Rewritten *query, gssize at, GError **error);
