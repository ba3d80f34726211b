/* The typing of the functions of numbers that need more than their row. */
#pragma once

#include "sql/query/function/table.h"

Typing numeric_keep_float;
Typing numeric_round;
Typing numeric_trunc;
Typing numeric_whole_part;
Typing numeric_operator;
Typing numeric_pmod;
Typing numeric_width_bucket;
Typing numeric_rand;
