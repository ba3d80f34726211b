/* The calls whose template depends on their arguments. The tables of functions name these. */
#pragma once

#include "sql/query/expr/expr.h"
#include "sql/query/print/call.h"

/* aggregate.c */
Form form_checked_sum;
Form form_max;
Form form_regression;
Form form_quantile;
Form form_sorted_values;

/* matching.c */
Form form_like;
Form form_impala_like;
Form form_rlike;
Form form_impala_regexp;
Form form_regexp_replace;
Form form_split;

/* nested.c */
Form form_map;
Form form_map_each;
Form form_spread;
Form form_contains_equal;
Form form_contains;
Form form_sort;
Form form_distinct;
Form form_union;
Form form_sift;
Form form_position;
Form form_remove;
Form form_sort_by;

/* scalar.c */
Form form_round;
Form form_bround;
Form form_trunc;
Form form_extreme;
Form form_substr;
Form form_replace;
Form form_floor_time;
