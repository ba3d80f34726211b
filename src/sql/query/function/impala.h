/* The typing of Impala's functions that need more than their row. */
#pragma once

#include "sql/query/function/table.h"

/* impala_numeric.c */
Typing impala_abs;
Typing impala_negative;
Typing impala_round;
Typing impala_truncate;
Typing impala_fmod;
Typing impala_width_bucket;
Typing impala_rand;
Typing impala_with_width; /* its SQL also gets the number of bits in the first argument */
Typing impala_sum;
Typing impala_avg;

/* impala.c */
Typing impala_type_name;
Typing impala_type_size;
Typing impala_if;
Typing impala_coalesce;
Typing impala_extreme;
Typing impala_min;
Typing impala_mask; /* its SQL refuses text that is not ASCII */
Typing impala_concat;
Typing impala_length;
Typing impala_with_mode; /* its SQL also gets UTF8_MODE */
Typing impala_with_zone; /* these three also get the zone of Unix time */
Typing impala_with_pattern;
Typing impala_unix_now;
Typing impala_trunc_time; /* these three give their SQL a time, a unit, a UnitList and a boolean */
Typing impala_date_trunc;
Typing impala_extract;
Typing impala_to_date;
Typing impala_date_add;

/* A call of the row with one more operand. */
const Expr *impala_with_operand(const Use *use, const Expr *last);
