/* The typing of the functions that choose among their arguments. */
#pragma once

#include "sql/query/function/table.h"

Typing choice_if;
Typing choice_nullif;
Typing choice_decode;
Typing choice_extreme;
Typing choice_field;
Typing choice_assert_true;
