/* Long lists, respelled so that the engine's parser takes time and memory in step with them. */
#pragma once

#include "sql/query/text/rewrite.h"

void lists_respell(Rewritten *query);
