/* The functions that Impala's casts, operators and built-ins are translated to. */
#pragma once

#include "exec/worker/udf/functions.h"

extern const Udf udf_impala_numbers[], udf_impala_hashes[], udf_impala_strings[],
    udf_impala_distances[], udf_impala_patterns[], udf_impala_times[], udf_impala_documents[];

/* For a result that was made byte by byte. The engine holds only UTF-8, so it fails on any other.
 */
bool udf_check_text(UdfCall *call);
