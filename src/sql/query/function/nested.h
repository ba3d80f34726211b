/* Calls of the functions that make or take arrays, maps and structs. */
#pragma once

#include "sql/query/function/table.h"

Translator nested_array;
Translator nested_map;
Translator nested_struct;
Translator nested_named_struct;
Translator nested_map_part;
Translator nested_contains;
Translator nested_sort;
Translator nested_distinct;
Translator nested_union;
Translator nested_sift;
Translator nested_array_join;
