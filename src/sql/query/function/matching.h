/* The typing of the functions that take a regular expression. */
#pragma once

#include "sql/query/function/table.h"

Typing matching_checked;
Typing matching_str_to_map;
