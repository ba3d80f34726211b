/* The typing of the functions that make or take arrays, maps and structs. */
#pragma once

#include "sql/query/function/table.h"

Typing nested_array;
Typing nested_map;
Typing nested_struct;
Typing nested_named_struct;
Typing nested_map_part;
Typing nested_contains;
Typing nested_two_arrays;
Typing nested_array_join;
Typing nested_with_element;
Typing nested_index;
Typing nested_sort_by;
Typing nested_json_read;
