/* The typing of the aggregate and window functions that need more than their row. */
#pragma once

#include "sql/query/function/table.h"

Typing aggregate_count_distinct;
Typing aggregate_ndv;
Typing aggregate_sum_integer;
Typing aggregate_sum_text;
Typing aggregate_sum_decimal;
Typing aggregate_avg_decimal;
Typing aggregate_collect;
Typing aggregate_percentile;
Typing aggregate_percentile_approx;
Typing aggregate_within_group;
Typing aggregate_percentile_disc;
Typing aggregate_offset;
Typing aggregate_edge_value;
Typing aggregate_histogram;
Typing aggregate_of_times;
Typing aggregate_paired_mean;
Typing aggregate_ngrams;
