/* Calls of LIKE, and of the functions that take a regular expression. */
#pragma once

#include "sql/query/function/table.h"

Translator matching_like;
Translator matching_rlike;
Translator matching_as_impala;
Translator matching_regexp_extract;
Translator matching_regexp_replace;
Translator matching_split;
Translator matching_str_to_map;
