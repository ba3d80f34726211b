/* Calls of the aggregate and window functions that need more than a template. */
#pragma once

#include "sql/query/function/table.h"

Translator aggregate_count_distinct;
Translator aggregate_ndv;
Translator aggregate_sum_integer;
Translator aggregate_sum_decimal;
Translator aggregate_avg_decimal;
Translator aggregate_max;
Translator aggregate_collect;
Translator aggregate_regression;
Translator aggregate_percentile;
Translator aggregate_percentile_approx;
Translator aggregate_percentile_cont;
Translator aggregate_percentile_disc;
Translator aggregate_offset;
Translator aggregate_edge_value;
