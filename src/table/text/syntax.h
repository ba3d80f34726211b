/* Whether a line is JSON. Jansson would build a tree, and refuses numbers past 64 bits. */
#pragma once

#include "table/text/span.h"

/* It also takes NaN and Infinity, as Python writes them, and a comma before a closing bracket. */
bool syntax_is_json_object(Span line);
