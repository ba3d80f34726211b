/* Calls of the functions of numbers that need more than a template. */
#pragma once

#include "sql/query/function/table.h"

Translator numeric_keep_float;
Translator numeric_round;
Translator numeric_bround;
Translator numeric_trunc;
Translator numeric_whole_part;
Translator numeric_operator;
Translator numeric_pmod;
Translator numeric_width_bucket;
Translator numeric_rand;
